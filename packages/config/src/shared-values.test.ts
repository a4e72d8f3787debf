import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { loadConfiguration } from './load.ts';
import { expressionOf, variablesFor } from './variables.ts';

async function load(values, { own = {}, when = 'true' } = {}) {
  const folder = await mkdtemp(join(tmpdir(), 'countersign-let-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const action = { effect: 'read', performed_by: 'agent', target: 'shop' };
  const refund = {
    ...action,
    args: { type: 'object', properties: { amount: { type: 'integer' } } },
    let: own,
    checks: [{ require: 'is_small', else: 'too_large' }],
  };
  const policy = [{ name: 'rule', when, then: 'allow' }];
  const file = join(folder, 'countersign.yaml');
  await writeFile(
    file,
    JSON.stringify({ version: 1, let: values, actions: { refund, ping: action }, policy }),
  );
  return loadConfiguration(file);
}

const SHARED = { ceiling: 50, is_small: 'args.amount <= ceiling', trusted: ['ann'] };

function evaluate({ actions }, source) {
  const situation = { agent: { name: 'ann' }, context: {}, args: { amount: 70 } };
  return expressionOf(source).evaluate(variablesFor(actions.get('refund'), situation));
}

it('actions and rules see shared values, and an action that does not use one need not fit it', async () => {
  const configuration = await load(SHARED, {
    when: "agent.name in trusted || action.name == 'refund' && is_small",
  });
  expect(evaluate(configuration, '[is_small, agent.name in trusted]')).toEqual([false, true]);
});

it("an action's own value comes first, also inside a shared one", async () => {
  expect(evaluate(await load(SHARED, { own: { ceiling: 100 } }), 'is_small')).toBe(true);
});

it('a changed value redefines only the actions that use it', async () => {
  const hashesOf = async (changes) =>
    [...(await load({ ...SHARED, ...changes })).actions.values()].map((action) => action.definitionHash);
  const [refund, ping] = await hashesOf({});
  expect(await hashesOf({ trusted: ['bob'] })).toEqual([refund, ping]);
  expect(await hashesOf({ ceiling: 60 })).toEqual([expect.not.stringMatching(refund), ping]);
});

it.each([
  [{ is_small: 'args.amont < 1' }, 'let.is_small: there is no argument "amont"'],
  [{ is_small: '1 +' }, 'let.is_small: syntax error'],
  [{ is_small: 'other', other: 'is_small' }, 'is defined in terms of itself'],
  [{ is_small: 'true', args: 1 }, 'let.args: this name is taken'],
])('refuses %j', async (values, message) => {
  await expect(load(values)).rejects.toThrow(message);
});
