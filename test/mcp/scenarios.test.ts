import { describe, expect, it } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { approve, connect, proposalOf, STOCK_CLIENTS, textOf } from './clients.ts';

// A call is held for 200 ms instead of 45 s, so an approval that comes three calls later is a late one.
const business = useBusiness({
  inProcess: true,
  edit: (document) => Object.assign(document, { gateway: { wait: '200ms' }, breakers: [] }),
});

const ORDERS = [
  [0, 1, 2],
  [0, 2, 1],
  [1, 0, 2],
  [1, 2, 0],
  [2, 0, 1],
  [2, 1, 0],
];

describe.each(STOCK_CLIENTS)('with the stock %s client', (kind) => {
  const open = () => connect(kind, business.system.url, business.bot);

  it('of three parallel calls, one approved, one rejected and one left, only the first runs (scenario 28)', async () => {
    const { call, finish } = await open();
    const { reviewer } = business;
    async function play([approved, rejected, left], turn) {
      const orders = [business.order(), business.order(), business.order()];
      const results = await Promise.all(
        orders.map(({ id }) => call('set_note', { order_id: id, note: 'hi' })),
      );
      const proposals = await Promise.all(
        results.map((result) => reviewer.until(proposalOf(result), 'pending')),
      );
      const decisions = [
        () => reviewer.approve(proposals[approved]),
        () => reviewer.reject(proposals[rejected], 'Too curt.'),
      ];
      for (const decide of turn % 2 ? decisions : decisions.toReversed()) await decide();

      expect((await finish(results[approved])).isError).toBeFalsy();
      expect(textOf(await finish(results[rejected]))).toMatch(/rejected.*Too curt\./);
      expect((await reviewer.read(proposals[left])).status).toBe('pending');
      expect([approved, rejected, left].map((index) => orders[index].effects().length)).toEqual([1, 0, 0]);
    }
    await Promise.all(ORDERS.flatMap((order) => [order, order]).map(play));
  });

  it('two different calls with the same request id are never merged (scenario 28)', async () => {
    // Fresh clients number their requests alike.
    const order = business.order();
    const results = await Promise.all(
      ['one', 'two'].map(async (note) => (await open()).call('set_note', { order_id: order.id, note })),
    );
    const proposals = await Promise.all(results.map((result) => business.reviewer.read(proposalOf(result))));
    expect(proposals.map(({ args }) => args.note)).toEqual(['one', 'two']);
  });

  it('a late approval: the agent hears that nothing has run, its retries join, and there is one effect (scenario 29)', async () => {
    const { call, finish } = await open();
    const order = business.order();
    const refund = () => call('refund_order', { order_id: order.id, amount_cents: 700 });
    const { id } = proposalOf(await refund());
    await business.reviewer.until({ id }, 'pending');

    for (const waiting of [await refund(), await call('countersign_wait', { id }), await refund()]) {
      expect(waiting.isError).toBe(true);
      expect(proposalOf(waiting)).toMatchObject({ id, status: 'pending', final: false, outcome: 'none' });
      expect(textOf(waiting)).toContain('Nothing has run yet.');
      expect(textOf(waiting)).toContain(`Call countersign_wait with {"id":"${id}"}`);
      expect(textOf(waiting)).toContain(`/inbox/proposals/${id}`);
    }
    expect(order.effects()).toEqual([]);

    await approve(business.reviewer, { id });
    expect((await finish(await call('countersign_wait', { id }))).structuredContent.amount_cents).toBe(700);
    const retried = await refund();
    expect(proposalOf(retried)).toMatchObject({ id, status: 'executed', replayed: true });
    expect(textOf(retried)).toContain('Nothing new was run');
    expect(order.effects()).toHaveLength(1);
  });

  it('write A, write B, write A is three effects, and when someone else wrote B the third must be asked for (scenario 30)', async () => {
    const { call } = await open();
    const write = async ({ id }, note) =>
      approve(business.reviewer, proposalOf(await call('set_note', { order_id: id, note })));
    const [ours, shared] = [business.order(), business.order()];
    for (const note of ['A', 'B', 'A']) await write(ours, note);
    expect(ours.effects().map(({ body }) => body.note)).toEqual(['A', 'B', 'A']);

    const { id } = await write(shared, 'A');
    shared.change({ note: 'B' });
    const repeat = await call('set_note', { order_id: shared.id, note: 'A' });
    expect(proposalOf(repeat)).toMatchObject({ id, replayed: true });
    await approve(business.reviewer, proposalOf(await call('countersign_again', { id })));
    expect(shared.effects().map(({ body }) => body.note)).toEqual(['A', 'A']);
    expect(shared.record.note).toBe('A');
  });
});

describe.each(['v1', 'v2 auto'])("a %s client with FastMCP's name", (kind) => {
  const open = () => connect(kind, business.system.url, business.bot, { name: 'fastmcp' });

  it('that asks for progress, as Pydantic AI does, gets errors, and a repeat without structured content', async () => {
    const [{ call, hold }, order] = [await open(), business.order()];
    const refund = (amount_cents) =>
      call('refund_order', { order_id: order.id, amount_cents }, { onprogress() {} });
    expect((await refund(9999)).isError).toBe(true);
    const held = await hold('refund_order', { order_id: order.id, amount_cents: 700 });
    // Another client's call comes back when `wait` has passed, while the first call is still held.
    const other = await connect(kind, business.system.url, business.bot);
    expect((await other.call('countersign_wait', { id: held.id })).isError).toBe(true);
    await approve(business.reviewer, held);
    expect((await held.result).isError).toBeFalsy();
    // Its model would read the structured content alone, and believe in a second refund.
    const repeat = await refund(700);
    expect([repeat.structuredContent, textOf(repeat)]).toEqual([
      undefined,
      expect.stringContaining('Nothing new was run'),
    ]);
  });

  it('that asks for none, as LangChain does, gets errors', async () => {
    const { call } = await open();
    expect((await call('refund_order', { order_id: business.order().id, amount_cents: 9999 })).isError).toBe(
      true,
    );
  });
});
