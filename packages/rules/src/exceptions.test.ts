import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadConfiguration } from '@countersign/config';
import { afterAll, expect, test } from 'vitest';
import { judge } from './judge.ts';

const EXAMPLE = readFileSync(join(import.meta.dirname, '../../../examples/refunds/countersign.yaml'), 'utf8');
const folder = mkdtempSync(join(tmpdir(), 'countersign-exceptions-'));
afterAll(() => rmSync(folder, { recursive: true }));

async function verdictOf(rules, more = {}) {
  const file = join(folder, 'rules.yaml');
  writeFileSync(file, EXAMPLE.replace(/^policy:[^]*/m, `policy: ${JSON.stringify(rules)}`));
  const configuration = await loadConfiguration(file);
  const situation = {
    agent: { name: 'support-bot' },
    context: {},
    args: {},
    observed: {},
    targets: ['order/a'],
    editors: [],
  };
  return judge(configuration, configuration.actions.get('refund_order'), { ...situation, ...more });
}
const ask = { name: 'ask', then: 'ask' };
const small = { name: 'small', then: 'allow', instead_of: ['ask'] };
const THROWS = 'context.missing == 1';

test('an allow replaces the rules that it names, and no other', async () => {
  expect(await verdictOf([ask, small])).toMatchObject({ decision: 'allow', rules: ['small'] });
  expect(await verdictOf([ask, small, { ...ask, name: 'other' }])).toMatchObject({
    decision: 'ask',
    rules: ['other'],
  });
  expect(await verdictOf([ask, small, { name: 'no', then: 'deny' }])).toMatchObject({ decision: 'deny' });
});

test('where no rule that it names matches, it neither allows nor throws', async () => {
  for (const when of [true, THROWS])
    expect(
      await verdictOf([
        { ...ask, when: false },
        { ...small, when },
      ]),
    ).toMatchObject({ decision: 'ask', rules: ['(default)'] });
});

test('either rule still denies by throwing', async () => {
  for (const rules of [
    [{ ...ask, when: THROWS }, small],
    [ask, { ...small, when: THROWS }],
  ])
    expect(await verdictOf(rules)).toMatchObject({ denial: { code: 'policy_error' } });
});

test('it must match each target, and does not replace a match on another spelling', async () => {
  const onA = { when: "target == 'order/a'" };
  expect(await verdictOf([ask, { ...small, ...onA }], { targets: ['order/a', 'order/b'] })).toMatchObject({
    decision: 'ask',
  });
  expect(await verdictOf([{ ...ask, ...onA }, small], { targets: ['order/A'] })).toMatchObject({
    decision: 'ask',
  });
});

test('in shadow it changes nothing, and records what it would have done', async () => {
  expect(await verdictOf([ask, { ...small, shadow: true }])).toMatchObject({
    decision: 'ask',
    shadow: { rules: ['small'], decision: 'allow' },
  });
});

test.each([
  [[{ ...ask, then: 'deny' }, small], 'Only a rule that asks can be replaced'],
  [[{ ...ask, name: 'asks' }, small], 'asks'],
  [[ask, { ...small, then: 'ask' }], 'applies only to `then: allow`'],
])('%j does not load', async (rules, message) => {
  await expect(verdictOf(rules)).rejects.toThrow(message);
});
