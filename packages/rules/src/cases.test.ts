import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadConfiguration } from '@countersign/config';
import { afterAll, expect, test } from 'vitest';
import { runCases } from './cases.ts';

const folder = mkdtempSync(join(tmpdir(), 'countersign-cases-'));
afterAll(() => rmSync(folder, { recursive: true }));
const saved = (name, text) => (writeFileSync(join(folder, name), text), join(folder, name));

const CONFIG = `
version: 1
x-look-up: &look-up { get: "/items/{{ item }}", absent_when: result.customer != context.customer, bind: [price] }
agents: { bot: { actions: [quote], targets: [quote] } }
connections: { shop: { type: http, url: "http://127.0.0.1:1" } }
actions:
  quote:
    effect: read
    connection: shop
    args: { type: object, properties: { ids: { type: array } } }
    target: quote
    observe: { items: { <<: *look-up, each: args.ids } }
    checks: [{ require: "!(null in observed.items)", else: not_yours }]
    apply: { get: /quote }
limits:
  - { name: most, actions: [quote], sum: "{{ size(args.ids) }}", max: 100, window: 1h }
  - { name: budget, actions: [quote], max: 5, window: 1h, then: ask }
policy:
  - { name: reads, then: allow }
  - { name: dear, when: "sum(observed.items.map(entry, entry.price)) > 10", then: ask }
`;

async function results(...cases) {
  const common = { action: 'quote', args: { ids: [1, 2] }, context: { customer: 'anna' } };
  const file = saved(
    'cases.yaml',
    JSON.stringify({ cases: cases.map((example) => ({ ...common, ...example })) }),
  );
  return (await runCases(await loadConfiguration(saved('rules.yaml', CONFIG)), file)).map(
    ({ passed }) => passed,
  );
}
const items = (...prices) => ({ items: prices.map((price) => ({ customer: 'anna', price })) });

test("a case's replies pass through `each`, `absent_when` and `bind` as a target's would", async () => {
  expect(
    await results(
      { observed: items(1, 2), expect: 'allow', rules: ['reads'] },
      { observed: items(9, 2), expect: 'ask', rules: ['dear'] },
      { observed: items(1, 2), context: { customer: 'bo' }, expect: 'deny', code: 'not_yours' },
      { observed: items(1), expect: 'deny', code: 'not_yours' },
    ),
  ).toEqual([true, true, true, true]);
});

test('a case fails on other rules than it names, and on a denial that comes from a broken expression', async () => {
  const cases = [
    { observed: items(9, 2), expect: 'ask', rules: ['reads'] },
    { observed: items(1, 2), context: {}, expect: 'deny' },
  ];
  expect(await results(...cases)).toEqual([false, false]);
});

test('a misspelt observation in a case is an error, not an absence', async () => {
  await expect(results({ observed: { itms: [] }, expect: 'deny' })).rejects.toThrow(/Did you mean "items"/);
});

test('a case meets the limits, with what it says is spent', async () => {
  const observed = items(1, 2);
  expect(
    await results(
      { observed, spent: { most: 98, budget: 4 }, expect: 'allow' },
      { observed, spent: { budget: 5 }, expect: 'ask', rules: ['budget'] },
      { observed, spent: { most: 99, budget: 5 }, expect: 'deny', code: 'limit_exceeded' },
    ),
  ).toEqual([true, true, true]);
});

test.for([
  [{ spent: { budgte: 1 } }, 'Did you mean "budget"'],
  [{ now: 'noon' }, 'must be a time such as'],
  [{ earlier: [{ action: 'qoute' }] }, 'write 1 could not have run'],
  [{ earlier: [{ action: 'quote' }] }, 'lists only writes'],
])('a case with %j is an error', async ([keys, message]) => {
  await expect(results({ ...keys, expect: 'deny' })).rejects.toThrow(message);
});
