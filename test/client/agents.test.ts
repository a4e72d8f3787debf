import { randomUUID } from 'node:crypto';
import { AGAIN_TOOL, Countersign, startRun, WAIT_TOOL } from '@countersign/client';
import { langChainTools } from '@countersign/client/langchain';
import { AIMessage } from '@langchain/core/messages';
import { Command, interrupt, MemorySaver, MessagesAnnotation, StateGraph } from '@langchain/langgraph';
import { ToolNode } from '@langchain/langgraph/prebuilt';
import { describe, expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { converse, FRAMEWORKS } from './frameworks.ts';

const business = useBusiness({
  inProcess: true,
  edit: ({ policy }) => policy.push({ name: 'notes', when: "action.name == 'set_note'", then: 'allow' }),
});
const { order } = business;

const connect = (options) =>
  new Countersign({ url: business.system.url, token: business.bot.token, ...options });
const start = (options) => startRun(connect(), options);
const approve = (proposal) => business.reviewer.approve(proposal);
const call = (name, args, id = randomUUID()) => ({ name, args, id });
const refund = (paid, cents, id) => call('refund_order', { order_id: paid.id, amount_cents: cents }, id);
const note = (paid, text, id) => call('set_note', { order_id: paid.id, note: text }, id);
const proposalsOn = async ({ id }) => (await business.reviewer.get(`/v1/proposals?target=order/${id}`)).items;
const invoke = (run, { name, args, id }, more) =>
  run.tools.find((tool) => tool.name === name).call(args, { callId: id, ...more });

describe.each(FRAMEWORKS)("in the agent loop of %s's example", (framework) => {
  const talk = (run, ...turns) => converse(framework, run, turns);

  test('a model reads a denial, and completes an action that a person approves', async () => {
    const paid = order();
    const run = await start({ onPending: approve });
    const { text, results } = await talk(
      run,
      [call('get_order', { order_id: paid.id })],
      [refund(paid, 500_000)],
      [refund(paid, 500)],
      'I have refunded you.',
    );
    expect(results).toMatchObject([
      { outcome: 'done', result: { total_cents: 9000 } },
      { status: 'denied', code: 'amount_blocked', final: true, outcome: 'none' },
      { status: 'executed', outcome: 'done', reference: expect.stringMatching(/^re_/) },
    ]);
    expect(paid.effects()).toHaveLength(1);
    expect(await run.checkClaims(text)).toEqual({ ok: true, flags: [] });
  });

  test('a model learns which argument was wrong', async () => {
    const { results } = await talk(await start(), [refund(order(), 'plenty')]);
    expect(JSON.stringify(results)).toContain('amount_cents');
  });

  test('scenario 9: a reply that claims a pending refund is flagged, until the refund has run', async () => {
    const run = await start({ waitMs: 300 });
    const paid = order();
    const { text, results } = await talk(run, [refund(paid, 500)], 'Good news: your money was refunded.');
    expect(results).toMatchObject([{ status: 'pending', note: expect.stringContaining('has not run yet') }]);
    expect((await run.checkClaims(text)).flags).toMatchObject([
      { phrase: 'refunded', reason: expect.stringContaining(`order/${paid.id} is pending`) },
    ]);
    await approve((await run.proposals())[0]);
    expect((await run.checkClaims(text)).ok).toBe(true);
  });

  test('a retry joins the open write, and the wait tool brings its outcome', async () => {
    const paid = order();
    const run = await start({ waitMs: 0 });
    const { results } = await talk(run, [refund(paid, 500)], [refund(paid, 500), refund(paid, 500)]);
    const { id } = results[0];
    expect(results).toMatchObject([{ final: false }, { id, repeated: true }, { id, repeated: true }]);

    await approve((await run.proposals())[0]);
    expect((await talk(run, [call(WAIT_TOOL, { id })])).results).toMatchObject([{ id, outcome: 'done' }]);
    expect(paid.effects()).toHaveLength(1);
  });

  test('a retry of a write whose outcome is unknown sends nothing more', async () => {
    const paid = order();
    paid.onWrite((proceed) => void proceed());
    const { results } = await talk(await start(), [note(paid, 'A')], [note(paid, 'A')]);
    const unknown = { id: results[0].id, status: 'unknown', outcome: 'unknown', final: false };
    expect(results).toMatchObject([unknown, unknown]);
    expect(paid.writesReceived()).toHaveLength(1);
  });

  // The OpenAI SDK ends a run whose model gives two calls one id, or none, before any tool is called.
  const refusesBadIds = framework === 'openai-agents';

  test.each([
    [0, 1, 2],
    [0, 2, 1],
    [1, 0, 2],
    [1, 2, 0],
    [2, 0, 1],
    [2, 1, 0],
  ])('scenario 28: of parallel calls in order %i %i %i, only the approved one runs', async (...sequence) => {
    const orders = [order(), order(), order()];
    const pending = new Map();
    const decisions = [approve, (proposal) => business.reviewer.reject(proposal, 'Not this one.'), () => {}];
    const decided = Promise.resolve().then(async () => {
      await expect.poll(() => pending.size).toBe(3);
      for (const index of sequence) await decisions[index](pending.get(orders[index].id));
    });
    const run = await start({
      waitMs: 0,
      async onPending(proposal) {
        pending.set(proposal.args.order_id, proposal);
        await decided;
      },
    });
    const calls = sequence.map((index) => refund(orders[index], 500));
    const { results } = await talk(run, calls);
    const resultFor = ({ id }) => results.find((result) => result.id === pending.get(id).id);
    expect(orders.map(resultFor)).toMatchObject([
      { status: 'executed' },
      { status: 'rejected', message: expect.stringContaining('Not this one.') },
      { status: 'pending' },
    ]);
    expect(orders.map((paid) => paid.writesReceived().length)).toEqual([1, 0, 0]);
  });

  test.each([
    ['the same id', 'call_0'],
    ['no id', ''],
  ])('scenario 28: two different calls with %s are never merged', async (_, id) => {
    const [first, second] = [order(), order()];
    const run = await start({
      waitMs: 0,
      onPending: (proposal) => proposal.args.order_id === first.id && approve(proposal),
    });
    const talking = talk(run, [refund(first, 500, id), refund(second, 500, id)]);
    if (refusesBadIds) {
      await expect(talking).rejects.toThrow(/call ID/i);
      expect(await run.proposals()).toEqual([]);
      await Promise.all([first, second].map((paid) => invoke(run, refund(paid, 500, id))));
    } else await talking;
    expect((await run.proposals()).map(({ status }) => status).sort()).toEqual(['executed', 'pending']);
    expect([first.effects().length, second.effects().length]).toEqual([1, 0]);
  });

  test('scenario 30: A, then B, then A again are three effects, even under one id', async () => {
    const paid = order();
    const id = refusesBadIds ? undefined : 'call_0';
    await talk(await start(), ...['A', 'B', 'A'].map((text) => [note(paid, text, id)]));
    expect(paid.effects().map(({ body }) => body.note)).toEqual(['A', 'B', 'A']);
  });

  test('the same id and arguments in another run are another write', async () => {
    const paid = order();
    for (const run of [await start(), await start()]) await talk(run, [note(paid, 'A', 'call_0')]);
    expect(paid.effects()).toHaveLength(2);
  });
});

test('a LangGraph node that is rerun after an interrupt does not write again', async () => {
  const paid = order();
  const tools = new ToolNode(langChainTools(await start()));
  const graph = new StateGraph(MessagesAnnotation)
    .addNode('act', async (state, config) => {
      const update = await tools.invoke(state, config);
      interrupt('Go on?');
      return update;
    })
    .addEdge('__start__', 'act')
    .compile({ checkpointer: new MemorySaver() });
  const config = { configurable: { thread_id: '1' } };
  await graph.invoke({ messages: [new AIMessage({ content: '', tool_calls: [note(paid, 'A')] })] }, config);
  const { messages } = await graph.invoke(new Command({ resume: true }), config);
  expect(JSON.parse(messages.at(-1).text)).toMatchObject({ outcome: 'done', repeated: true });
  expect(paid.effects()).toHaveLength(1);
});

describe('a run', () => {
  test('joins a retry to a write that ran before the model heard of it', async () => {
    const paid = order();
    const run = await start({ waitMs: 0 });
    const { id } = await invoke(run, refund(paid, 500));
    await approve((await run.proposals())[0]);
    const reordered = call('refund_order', { amount_cents: 500, order_id: paid.id });
    expect(await invoke(run, reordered)).toMatchObject({ id, outcome: 'done', repeated: true });
    expect(paid.effects()).toHaveLength(1);
  });

  test('that is started again under its id finds its open write, past one that lapsed', async () => {
    const paid = order();
    const options = { id: randomUUID(), waitMs: 0 };
    const run = await start(options);
    const lapsed = await connect().cancel((await invoke(run, refund(paid, 500))).id);
    expect(await invoke(run, call(WAIT_TOOL, { id: lapsed.id }))).toMatchObject({ status: 'cancelled' });
    const open = await invoke(run, refund(paid, 500));
    expect(open).toMatchObject({ status: 'pending' });
    expect(await invoke(await start(options), refund(paid, 500))).toMatchObject({
      id: open.id,
      repeated: true,
    });
    await expect.poll(() => proposalsOn(paid)).toHaveLength(2);
  });

  test('repeats a write that the model knows to be done only when it asks on purpose', async () => {
    const [paid, run] = [order(), await start()];
    const { id } = await invoke(run, note(paid, 'A'));
    expect(await invoke(run, note(paid, 'A'))).toMatchObject({
      id,
      repeated: true,
      note: expect.stringMatching(new RegExp(`Nothing new was run.*${id}.*${AGAIN_TOOL}`)),
    });
    const second = await invoke(run, call(AGAIN_TOOL, { id }));
    expect(await invoke(run, call(AGAIN_TOOL, { id }))).toMatchObject({ id: second.id, repeated: true });
    expect(paid.effects()).toHaveLength(2);
  });

  test('knows the calls of a step that is rerun, without their ids and in another process', async () => {
    const [paid, id] = [order(), randomUUID()];
    for (const reached of ['A', 'AB', 'ABC']) {
      const run = await start({ id });
      for (const text of reached) await invoke(run, note(paid, text, ''), { turn: 1 });
    }
    expect(paid.effects().map(({ body }) => body.note)).toEqual(['A', 'B', 'C']);
  });

  test('asks nobody again after a rejection', async () => {
    const paid = order();
    const run = await start({ onPending: (proposal) => business.reviewer.reject(proposal, 'No.') });
    const { id } = await invoke(run, refund(paid, 500));
    expect(await invoke(run, refund(paid, 500))).toMatchObject({ id, status: 'rejected', repeated: true });
  });

  test("tells the model of a reviewer's edit", async () => {
    const paid = order();
    const args = { order_id: paid.id, amount_cents: 300 };
    const run = await start({
      onPending: async ({ id }) =>
        business.lead.approve(await business.reviewer.post(`/v1/proposals/${id}/revise?wait=60`, { args })),
    });
    expect(await invoke(run, refund(paid, 500))).toMatchObject({
      status: 'executed',
      changes: [{ before: 500, after: 300 }],
    });
    expect((await run.checkClaims('I refunded you.')).ok).toBe(true);
  });

  test('says "unknown" when a reply is lost, and joins the retry', async () => {
    const paid = order();
    let isLossy = true;
    const lossy = async (url, init) => {
      const response = await fetch(url, init);
      if (isLossy && init.method === 'POST') throw new TypeError('fetch failed');
      return response;
    };
    const run = await startRun(connect({ attempts: 1, fetch: lossy }));
    expect(await invoke(run, note(paid, 'A'))).toMatchObject({ status: 'error', outcome: 'unknown' });
    isLossy = false;
    expect(await invoke(run, note(paid, 'A'))).toMatchObject({ outcome: 'done', repeated: true });
    expect(paid.effects()).toHaveLength(1);
  });

  test('that is aborted stops waiting, and leaves the proposal open', async () => {
    const stop = new AbortController();
    const run = await start({ onPending: () => stop.abort() });
    await expect(invoke(run, refund(order(), 500), { signal: stop.signal })).rejects.toMatchObject({
      code: 'aborted',
    });
    expect(await run.proposals()).toMatchObject([{ status: 'pending' }]);
  });

  test('never joins reads', async () => {
    const paid = order();
    const run = await start();
    const read = () => invoke(run, call('get_order', { order_id: paid.id }, 'call_0'));
    await read();
    paid.change({ note: 'new' });
    expect(await read()).toMatchObject({ result: { note: 'new' } });
  });
});
