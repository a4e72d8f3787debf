import { expect, onTestFinished, test } from 'vitest';
import { deploy } from '../support/deployment.ts';

const config = `
version: 1
agents: { bot: { actions: [add], targets: [total] } }
people: { reviewer: { roles: [approver] } }
connections: { counter: { type: module, path: ./counter.ts } }
actions:
  add:
    effect: irreversible
    connection: counter
    args: { type: object, required: [ids], properties: { ids: { type: array, items: { type: integer } } } }
    target: total
    observe:
      total: { call: total }
      prices: { each: args.ids, call: price, input: { id: "{{ item }}" }, absent_when: result.withdrawn }
      bonus: { when: observed.total > 0, call: price, input: { id: 1 } }
    let: { amount: "sum(observed.prices.map(price, price.amount))" }
    checks: [{ require: "observed.prices.all(price, price != null)", else: withdrawn }]
    apply: { call: add, input: { amount: "{{ cents(amount) }}" } }
    recovery: { instructions: Subtract it. }
`;
const files = {
  'prices.ts': 'export const priceOf = (id: number): number => id * 0.1;',
  'counter.ts': `
    import { priceOf } from './prices.ts';
    let total: number = 0;
    export const observe = { total: () => total, price: ({ id }: { id: number }) => ({ amount: priceOf(id), withdrawn: id > 9 }) };
    export const apply = { add: ({ amount }: { amount: number }) => (total += amount) };`,
};

test("a user's TypeScript is observed item by item and applied, and a change to its code is drift", async () => {
  const system = await deploy({ config, files });
  onTestFinished(() => system.close());
  const [bot, reviewer] = await system.as('bot', 'reviewer');
  expect(await bot.propose('add', { ids: [1, 10] })).toMatchObject({ status: 'denied', code: 'withdrawn' });
  expect(await reviewer.approve(await bot.propose('add', { ids: [1, 2] }))).toMatchObject({
    result: 30,
    observed: { total: 0, prices: [{ amount: 0.1 }, { amount: 0.2 }], bonus: null },
  });

  const waiting = await bot.propose('add', { ids: [1] });
  system.write('prices.ts', `${files['prices.ts']} process.title = 'changed';`);
  await system.reconfigure(config);
  expect(await reviewer.until(waiting, 'stale')).toMatchObject({
    observed: { bonus: { amount: 0.1 } },
    drift: [{ path: 'action.definitionHash' }],
  });
});
