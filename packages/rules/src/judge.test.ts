import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadConfiguration } from '@countersign/config';
import { afterAll, expect, test } from 'vitest';
import { judge } from './judge.ts';

const EXAMPLE = readFileSync(join(import.meta.dirname, '../../../examples/refunds/countersign.yaml'), 'utf8');
const folder = mkdtempSync(join(tmpdir(), 'countersign-judge-'));
afterAll(() => rmSync(folder, { recursive: true }));

function load(content) {
  writeFileSync(join(folder, 'rules.yaml'), content);
  return loadConfiguration(join(folder, 'rules.yaml'));
}

async function verdictOf(rules, targets = ['order/1'], context = {}, more = {}) {
  const configuration = await load(EXAMPLE.replace(/^policy:[^]*/m, `policy: ${JSON.stringify(rules)}`));
  const situation = {
    agent: { name: 'support-bot' },
    context,
    args: { amount_cents: 1 },
    observed: {},
    targets,
    ...more,
  };
  return judge(configuration, configuration.actions.get('refund_order'), situation);
}
const [allow, ask, deny] = ['allow', 'ask', 'deny'].map((then) => ({ name: then, then }));

test('deny beats ask, ask beats allow, and no match asks one approver for 15 minutes', async () => {
  expect(await verdictOf([allow, deny, ask])).toMatchObject({ decision: 'deny', rules: ['deny'] });
  expect(await verdictOf([allow, ask])).toMatchObject({ decision: 'ask' });
  expect(await verdictOf([])).toMatchObject({
    requirements: [{ role: 'approver', quorum: 1 }],
    expiresInMs: 900_000,
  });
});

test('every rule that asks must be met, by the soonest stated deadline', async () => {
  const verdict = await verdictOf([
    { ...ask, expires: '2h' },
    { name: 'b', then: 'ask', role: 'finance', expires: '1h' },
    { name: 'c', then: 'ask' },
  ]);
  expect([verdict.requirements.length, verdict.expiresInMs]).toEqual([3, 3_600_000]);
});

test('a rule that throws or is not a boolean denies, unless it is a shadow', async () => {
  for (const when of ['context.missing == 1', 'args.amount_cents']) {
    expect(await verdictOf([allow, { ...ask, when }])).toMatchObject({ denial: { code: 'policy_error' } });
    expect(await verdictOf([allow, { ...ask, when, shadow: true }])).toMatchObject({
      decision: 'allow',
      shadow: { decision: 'deny' },
    });
  }
});

test('a rule that allows one target of a move does not allow the other', async () => {
  const rules = [{ ...allow, when: "target.startsWith('drafts/')" }];
  expect(await verdictOf(rules, ['drafts/a', 'drafts/b'])).toMatchObject({ decision: 'allow' });
  expect(await verdictOf(rules, ['drafts/a', 'ci/run'])).toMatchObject({ decision: 'ask' });
});

test('the rules of a verdict share one budget, which neither many targets nor a shadow rule use up', async () => {
  // Joining texts is charged for their length, and takes no time.
  const context = { text: 'x'.repeat(12_000_000) };
  const costly = (name, more?) => ({ ...allow, name, when: "context.text + context.text != ''", ...more });
  const targets = Array.from({ length: 100 }, (_, index) => `order/${index}`);
  expect(await verdictOf([costly('a', { shadow: true }), costly('b')], targets, context)).toMatchObject({
    decision: 'allow',
    shadow: { rules: ['a'], decision: 'allow' },
  });
  expect(await verdictOf([costly('a'), costly('b')], targets, context)).toMatchObject({
    rules: ['b'],
    denial: { code: 'policy_error', detail: expect.stringContaining('steps') },
  });
});

test('an edit by someone who is involved asks those whom the proposal asked, unless a rule asks others', async () => {
  const kept = { rule: 'large', role: 'finance', quorum: 2, byRequester: false };
  const large = { name: 'large', when: false, then: 'ask', role: 'finance', quorum: 2, expires: '3h' };
  const edited = (rules) =>
    verdictOf([large, ...rules], undefined, {}, { agent: { owner: 'lead' }, keptRequirements: [kept] });
  expect(await edited([allow])).toMatchObject({
    decision: 'ask',
    rules: ['large'],
    requirements: [kept],
    expiresInMs: 3 * 3_600_000,
  });
  expect((await edited([{ ...ask, by: 'requester' }])).requirements).toMatchObject([
    { byRequester: true },
    kept,
  ]);
  expect((await edited([ask])).requirements).toMatchObject([{ rule: 'ask' }]);
  expect(await edited([deny])).toMatchObject({ decision: 'deny' });
});
