import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { beforeEach, describe, expect, it } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { withPerformedActions } from '../support/performing.ts';
import { run } from '../support/program.ts';
import { latch } from '../support/target.ts';
import { approve, connect, proposalOf, STOCK_CLIENTS, textOf } from './clients.ts';

const business = useBusiness({
  edit(document) {
    document.actions.get_order.args.properties.order_id['x-mcp-header'] = 'Order';
    withPerformedActions(document);
    Object.assign(document, { breakers: [], public_url: 'https://gate.example' });
  },
});
beforeEach(business.reset);
const open = (kind, agent = business.bot, options?) => connect(kind, business.system.url, agent, options);
const refundOf = (order, amount_cents = 100) => ({ order_id: order.id, amount_cents });

const PING = '{"jsonrpc":"2.0","id":1,"method":"ping"}';
const callLine = (name, args) =>
  `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"${name}","arguments":${args}}}`;

/** `fetch` would not let a test choose the Host header. */
async function post(body, headers = {}, method = 'POST') {
  const sending = request(`${business.system.url}/mcp`, {
    method,
    headers: {
      authorization: `Bearer ${business.bot.token}`,
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
      ...headers,
    },
  });
  const [response] = await once(sending.end(body), 'response');
  return { status: response.statusCode, body: await text(response) };
}

describe.each(STOCK_CLIENTS)('the stock %s client', (kind) => {
  it("sees only its agent's own actions, narrowed by a handoff", async () => {
    const toolsOf = async (agent) => (await (await open(kind, agent)).client.listTools()).tools;
    const tools = await toolsOf(await business.bot.handOff({ actions: ['get_order', 'refund_order'] }));
    expect(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint])).toEqual([
      ['get_order', true],
      ['refund_order', false],
      ['countersign_wait', true],
      ['countersign_again', false],
    ]);
    expect(tools[0].inputSchema).toMatchObject({ required: ['order_id'], additionalProperties: false });
    expect(tools[0].inputSchema.properties.order_id).toEqual({ type: 'string' });
  });

  it('reads a denial as a result, and an action that is not its own as a recorded error', async () => {
    const { call } = await open(kind);
    const denied = await call('refund_order', refundOf(business.order(), 9999));
    expect([denied.isError, denied.structuredContent]).toEqual([true, undefined]);
    expect(textOf(denied)).toMatch(/^Not done: .*denied, amount_blocked/);
    expect(textOf(await call('refund_order', { order_id: 5 }))).toContain('invalid_arguments');

    await expect(call('roll_back', { by: kind })).rejects.toMatchObject({ code: -32602 });
    const { items } = await business.oncall.get('/v1/proposals?status=denied');
    expect(items).toContainEqual(expect.objectContaining({ code: 'unknown_tool', args: { by: kind } }));
  });

  it('withdraws its proposal when it gives up, and makes a new one on its retry', async () => {
    const [first, order, giveUp] = [await open(kind), business.order(), new AbortController()];
    const held = await first.hold('refund_order', refundOf(order), { signal: giveUp.signal });
    giveUp.abort();
    await expect(held.result).rejects.toThrow();
    expect(await business.reviewer.until(held, 'cancelled')).toMatchObject({ outcome: 'none' });

    const again = await (await open(kind)).hold('refund_order', refundOf(order));
    expect(again.id).not.toBe(held.id);
    // A call that only joins it does not take it from the caller who still waits.
    const hangUp = new AbortController();
    const joined = await first.hold('refund_order', refundOf(order), { signal: hangUp.signal });
    hangUp.abort();
    await expect(joined.result).rejects.toThrow();
    await approve(business.reviewer, again);
    const result = await again.result;
    expect(result).toMatchObject({ structuredContent: { amount_cents: 100 } });
    expect(JSON.stringify(result)).not.toMatch(/total_cents|reviewer/);
    expect(order.effects()).toHaveLength(1);
  });
});

describe('a proposal that several calls rely on', () => {
  /** A call that waits. `giveUp` resolves once the gateway has recorded that. */
  async function waiting(order) {
    const giving = new AbortController();
    const held = await (
      await open('v2 auto')
    ).hold('refund_order', refundOf(order), { signal: giving.signal });
    const count = async () => (await business.oncall.events(held)).length;
    async function giveUp() {
      const before = await count();
      giving.abort();
      await expect(held.result).rejects.toThrow();
      await expect.poll(count, { timeout: 10_000 }).toBeGreaterThan(before);
    }
    return { ...held, giveUp };
  }

  it('stays for a call that still waits when the one that made it gives up', async () => {
    const order = business.order();
    const [maker, joiner] = [await waiting(order), await waiting(order)];
    await maker.giveUp();
    await approve(business.reviewer, joiner);
    expect(await joiner.result).toMatchObject({ structuredContent: { amount_cents: 100 } });
    expect(order.effects()).toHaveLength(1);
  });

  it('is withdrawn when the last of them gives up', async () => {
    const order = business.order();
    const [maker, joiner] = [await waiting(order), await waiting(order)];
    await maker.giveUp();
    expect(await business.bot.read(maker)).toMatchObject({ status: 'pending' });
    await joiner.giveUp();
    expect(await business.bot.read(maker)).toMatchObject({ status: 'cancelled' });
  });

  it('stays for a caller who was told of it over HTTP', async () => {
    const [order, giving] = [business.order(), new AbortController()];
    const maker = await (
      await open('v2 auto')
    ).hold('refund_order', refundOf(order), { signal: giving.signal });
    const repeat = { action: 'refund_order', args: refundOf(order), repeats: {} };
    expect(await business.bot.post('/v1/proposals', repeat)).toMatchObject({
      id: maker.id,
      status: 'pending',
    });
    giving.abort();
    await expect(maker.result).rejects.toThrow();
    expect(await approve(business.reviewer, maker)).toMatchObject({ status: 'executed' });
    expect(await business.system.verify()).toMatchObject({ ok: true });
  });
});

it("nobody can wait on another agent's or another context's proposal", async () => {
  const [starter, other] = await business.system.as('desk-bot', 'second-bot');
  const { id } = await business.refund(
    await starter.handOff({ context: { task: 1 } }),
    business.order(),
    100,
  );
  for (const stranger of [other, await starter.handOff({ context: { task: 2 } })]) {
    const result = await (await open('v2', stranger)).call('countersign_wait', { id });
    expect(result._meta['countersign/refusal']).toEqual({ code: 'not_found' });
  }
});

it('an action that the agent performs is not offered, and calling it proposes nothing', async () => {
  const { client, call } = await open('v2');
  expect((await client.listTools()).tools.map(({ name }) => name)).not.toContain('run_job');
  const result = await call('run_job', { job: 'a' });
  expect([result.isError, result._meta]).toEqual([
    true,
    { 'countersign/refusal': { code: 'performed_by_agent' } },
  ]);
});

describe('a client that declares tasks', () => {
  async function withTasks(kind, agent = business.bot) {
    const tasks = new TasksClientExtension();
    await open(kind, agent, { extensions: [tasks] });
    const refund = async (order) =>
      (await tasks.callTool({ name: 'refund_order', arguments: refundOf(order) })).task;
    return { tasks, refund, end: ({ taskId }) => tasks.waitFor(taskId, { pollIntervalMs: 25 }) };
  }

  it.each(['v2 auto', 'v2 auto stdio'])(
    '%s: gets a task when a person is needed, and a plain result otherwise',
    async (kind) => {
      const [{ tasks, refund, end }, order] = [await withTasks(kind), business.order()];
      expect((await tasks.callTool({ name: 'get_order', arguments: { order_id: order.id } })).kind).toBe(
        'result',
      );
      const task = await refund(order);
      expect(task).toMatchObject({
        status: 'working',
        statusMessage: expect.stringContaining('https://gate.example/inbox/'),
      });
      expect((await refund(order)).taskId).toBe(task.taskId);
      await approve(business.reviewer, { id: task.taskId });
      expect(await end(task)).toMatchObject({
        status: 'completed',
        result: { structuredContent: { amount_cents: 100 } },
      });
    },
  );

  it('reads a rejection as a completed task, and cancels the proposal with its task', async () => {
    const { tasks, refund, end } = await withTasks('v2 auto');
    const [rejected, cancelled] = [await refund(business.order()), await refund(business.order())];
    await business.reviewer.reject({ id: rejected.taskId }, 'No receipt.');
    const { status, result } = await end(rejected);
    expect([status, result.isError, textOf(result)]).toEqual([
      'completed',
      true,
      expect.stringContaining('No receipt.'),
    ]);
    await tasks.cancel(cancelled.taskId);
    expect((await end(cancelled)).status).toBe('cancelled');
    expect((await business.reviewer.read({ id: cancelled.taskId })).status).toBe('cancelled');
  });

  it("cannot read, update or cancel another agent's task", async () => {
    const { taskId } = await (await withTasks('v2 auto')).refund(business.order());
    const { tasks } = await withTasks('v2 auto', (await business.system.as('second-bot'))[0]);
    for (const access of [
      () => tasks.get(taskId),
      () => tasks.update(taskId, {}),
      () => tasks.cancel(taskId),
    ])
      await expect(access()).rejects.toMatchObject({ code: -32602 });
    expect((await business.reviewer.read({ id: taskId })).status).toBe('pending');
  });
});

describe('the endpoint', () => {
  it("takes only an agent's token that may propose", async () => {
    const [starter] = await business.system.as('desk-bot');
    const statusWith = async (token) => (await post(PING, { authorization: `Bearer ${token}` })).status;
    const tokens = [business.bot.token, 'nonsense', business.reviewer.token, starter.token];
    expect(await Promise.all(tokens.map(statusWith))).toEqual([200, 401, 403, 403]);
  });

  it("refuses another site's Origin or Host, and takes those of public_url", async () => {
    const statusWith = async (headers) => (await post(PING, headers)).status;
    expect(await statusWith({ host: 'gate.example', origin: 'https://gate.example' })).toBe(200);
    for (const headers of [
      { origin: 'https://other.example' },
      { origin: 'null' },
      { host: 'other.example' },
    ])
      expect(await statusWith(headers)).toBe(403);
  });

  it.each([
    ['cannot carry the number after', '{"order_id":"1","amount_cents":9007199254740993}'],
    ['appears twice', '{"order_id":"1","order_id":"2"}'],
    ['nested at most', `{"order_id":${'['.repeat(70)}${']'.repeat(70)}}`],
    ['250,000 values', `{"order_id":[${'0,'.repeat(250_000)}0]}`],
    ['at most 4 MiB', `{"order_id":"${'x'.repeat(5 * 2 ** 20)}"}`],
  ])('refuses a call in a result under its id, which says: %s', async (words, args) => {
    const { status, body } = await post(callLine('refund_order', args));
    const { id, result } = JSON.parse(body);
    expect([status, id, result.isError, textOf(result)]).toEqual([
      200,
      7,
      true,
      expect.stringContaining(words),
    ]);
  });

  it.each(STOCK_CLIENTS)('the %s client reads such a refusal, and carries on', async (kind) => {
    const { call } = await open(kind);
    expect(textOf(await call('refund_order', refundOf({ id: '1' }, 2 ** 60)))).toContain('cannot carry');
    expect(proposalOf(await call('get_order', { order_id: business.order().id })).status).toBe('executed');
  });

  it('refuses a hidden key, batches, and streams that need a session', async () => {
    expect((await post(callLine('get_order', '{"order_id":"1","__proto__":{}}'))).body).toContain(
      'invalid_arguments',
    );
    expect((await post(`[${PING}]`)).status).toBe(400);
    expect((await post(undefined, {}, 'GET')).status).toBe(405);
  });
});

describe('countersign mcp', () => {
  it('answers each line that it cannot pass on with an error under its id', async () => {
    const lines = [
      callLine('refund_order', '{"amount_cents":100.00000000000000001}'),
      '',
      '{',
      '{"id":8,"method":1}',
      'x'.repeat(17 * 2 ** 20),
    ];
    const { stdout, exitCode } = await business.system.remote(business.bot, ['mcp'], lines.join('\n'));
    const errors = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(errors.map(({ id, error, result }) => [id, error?.message ?? textOf(result)])).toEqual([
      [7, expect.stringContaining('cannot carry the number')],
      [null, expect.stringContaining('not valid JSON')],
      [8, expect.stringContaining('not a JSON-RPC')],
      [null, expect.stringContaining('at most 4 MiB')],
    ]);
    expect(exitCode).toBe(0);
  });

  it('says at once, and not on standard output, that the token is missing or wrong', async () => {
    const missing = await run(['mcp'], { env: { COUNTERSIGN_URL: business.system.url } });
    expect(missing).toEqual({
      exitCode: 1,
      stdout: '',
      stderr: expect.stringContaining('COUNTERSIGN_TOKEN'),
    });
    expect((await business.system.remote(business.reviewer, ['mcp'])).stderr).toContain(
      "needs an agent's token",
    );
  });

  it('refuses a call that is too large, and carries on', async () => {
    const { call } = await open('v1 stdio');
    const refused = await call('set_note', { order_id: '1', note: 'x'.repeat(5 * 2 ** 20) });
    expect([refused.isError, textOf(refused)]).toEqual([true, expect.stringContaining('at most 4 MiB')]);
    expect(proposalOf(await call('get_order', { order_id: business.order().id })).status).toBe('executed');
  });

  it("passes on the gateway's refusal once its token is revoked", async () => {
    const agent = await business.system.withNewToken('drafting-bot');
    const { call } = await open('v2 stdio', agent);
    await business.system.revoke(agent.token);
    await expect(call('get_order', { order_id: '1' })).rejects.toThrow(
      'unauthenticated: This token was revoked.',
    );
  });

  it('tells its client when Countersign dies under a call', async () => {
    const held = await (await open('v1 stdio')).hold('refund_order', refundOf(business.order()));
    const failure = held.result.catch(({ message }) => message);
    await business.system.crash();
    expect(await failure).toContain('The connection to Countersign was lost.');
  });
});

it('a proposer that dies between choosing the operation and proposing leaves it for the retry', async () => {
  const [order, observing] = [business.order(), latch()];
  const args = { order_id: order.id, note: 'A' };
  order.onRead(() => (observing.open(), latch().opened));
  // The client would wait out its own time-out, so nothing depends on this call's end.
  (await open('v2 auto')).call('set_note', args).catch(() => undefined);
  await observing.opened;
  await business.system.crash();

  const { hold } = await open('v2 auto');
  const [retry, twin] = await Promise.all([hold('set_note', args), hold('set_note', args)]);
  expect(twin.id).toBe(retry.id);
  await approve(business.reviewer, retry);
  await Promise.all([retry.result, twin.result]);
  expect(order.effects()).toHaveLength(1);
});

it('a server that stops answers the calls that it holds', async () => {
  const held = [];
  for (const kind of STOCK_CLIENTS)
    held.push(await (await open(kind)).hold('refund_order', refundOf(business.order())));
  // This one would otherwise be told to ask again, of a server that is gone.
  const patient = await connect('v2 auto', business.system.url, business.bot, { name: 'fastmcp' });
  held.push(await patient.hold('countersign_wait', { id: held[0].id }));
  await business.system.topology.stop();
  for (const { result } of held) {
    expect(textOf(await result)).toContain('Nothing has run yet.');
    expect((await result).isError).toBe(true);
  }
});
