import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { Countersign, CountersignError } from '@countersign/client';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { useBusiness } from '../support/business.ts';

const business = useBusiness({ inProcess: true });
const { order } = business;
const connect = (options) =>
  new Countersign({ url: business.system.url, token: business.bot.token, ...options });
const refundOf = ({ id }, cents = 500) => ({ order_id: id, amount_cents: cents });
const failureOf = (promise) => promise.then(expect.unreachable, (error) => error);

test('a proposal is made, waited for in vain, approved and waited for again', async () => {
  const [client, paid] = [connect(), order()];
  const proposal = await client.propose('refund_order', refundOf(paid), { key: paid.id });
  expect(await client.wait(proposal, { waitMs: 50 })).toMatchObject({ status: 'pending', final: false });
  const waiting = client.wait(proposal.id);
  await business.reviewer.vote(proposal);
  expect(await waiting).toMatchObject({ final: true, outcome: 'done' });
  expect(await client.propose('refund_order', refundOf(paid), { key: paid.id })).toMatchObject({
    replayed: true,
  });
  expect(paid.effects()).toHaveLength(1);
});

test('a write without a key is made once, until a second is asked for by name', async () => {
  const paid = order();
  const refund = (options) => connect().propose('refund_order', refundOf(paid), options);
  const { id } = await business.reviewer.approve(await refund());
  expect(await refund()).toMatchObject({
    id,
    replayed: true,
    note: expect.stringContaining(`{"repeats":{"again":"${id}"}}`),
  });
  const second = await business.reviewer.approve(await refund({ repeats: { again: id } }));
  expect(await refund({ repeats: { again: id } })).toMatchObject({ id: second.id, replayed: true });
  expect(paid.effects()).toHaveLength(2);
});

test('a revision replaces a proposal, and can be cancelled', async () => {
  const [client, paid] = [connect(), order()];
  const first = await client.propose('refund_order', refundOf(paid));
  const second = await client.revise(first, refundOf(paid, 300));
  expect(await client.get(first)).toMatchObject({ status: 'superseded', successor: { id: second.id } });
  const third = await client.propose('refund_order', refundOf(paid, 200), { revises: second.id });
  expect(await client.cancel(third)).toMatchObject({ status: 'cancelled', final: true, outcome: 'none' });
});

test("a handoff is refused beside an intake, which would propose with the agent's whole authority", async () => {
  const intake = { submit: expect.unreachable };
  const { token } = await connect({ intake }).handOff({ ttl: '5m', targets: ['order/1'] });
  expect(() => connect({ intake, token })).toThrow('A handoff cannot be used with an `intake`');
});

test('a handoff narrows, and a missing one never falls back on the wider token', async () => {
  const [client, mine, other] = [connect(), order(), order()];
  const { token } = await client.handOff({
    ttl: '5m',
    actions: ['get_order'],
    targets: [`order/${mine.id}`],
  });
  const narrow = client.withToken(token);
  expect(await narrow.actions()).toMatchObject([{ name: 'get_order' }]);
  expect(await narrow.propose('get_order', { order_id: mine.id })).toMatchObject({ outcome: 'done' });
  expect(await narrow.propose('get_order', { order_id: other.id })).toMatchObject({ code: 'out_of_scope' });
  vi.stubEnv('COUNTERSIGN_TOKEN', business.bot.token);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(() => client.withToken(undefined)).toThrow('token');
});

test('a refusal says "no effect" only of a key that was never sent before', async () => {
  const paid = order();
  const stranger = connect({ token: 'wrong' });
  const refused = await failureOf(stranger.propose('refund_order', refundOf(paid)));
  expect(refused).toBeInstanceOf(CountersignError);
  expect(refused).toMatchObject({ code: 'unauthenticated', httpStatus: 401, outcome: 'none' });

  const options = { key: paid.id };
  const done = await business.reviewer.approve(
    await connect().propose('refund_order', refundOf(paid), options),
  );
  const failures = await Promise.all(
    [
      stranger.propose('refund_order', refundOf(paid), options),
      connect().propose('refund_order', refundOf(paid, 1), options),
      connect().cancel(done),
    ].map(failureOf),
  );
  expect(failures.map(({ code, outcome }) => `${code} ${outcome}`)).toEqual(
    ['unauthenticated', 'key_conflict', 'not_pending'].map((code) => `${code} unknown`),
  );
});

test('bad settings and arguments are refused by name, and no token is shown', async () => {
  expect(() => connect({ url: 'localhost:7411' })).toThrow('URL must look like');
  expect(() => connect({ attempts: 0 })).toThrow('attempts');
  expect(() => connect({ token: 'sec\nret' })).toThrow(/^Pass `token`/);
  await expect(connect().wait('x', { waitMs: NaN })).rejects.toThrow('waitMs');
  await expect(connect().propose('refund_order', refundOf(order(), NaN))).rejects.toThrow(
    '"amount_cents" is NaN',
  );
  expect(inspect(connect(), { showHidden: true })).not.toContain(business.bot.token);
});

describe('behind a faulty proxy', () => {
  /** Each fault handles one request. After them, requests go through. */
  async function throughProxy(faults, options) {
    const received = [];
    const server = createServer(async (request, response) => {
      const { method, url, headers } = request;
      const body = await text(request);
      received.push({ body, timeMs: Date.now() });
      const forward = () => fetch(business.system.url + url, { method, headers, body: body || undefined });
      const fault = faults.shift();
      if (fault) return fault(response, forward);
      const reply = await forward();
      response.writeHead(reply.status).end(await reply.text());
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const close = () => void server.close().closeAllConnections();
    onTestFinished(close);
    const client = connect({ url: `http://127.0.0.1:${server.address().port}`, ...options });
    return { received, close, propose: (more) => client.propose('refund_order', refundOf(order()), more) };
  }
  const loseReply = (response, forward) => forward().then(() => response.destroy());
  const problem = (status, code, headers) => (response) =>
    response.writeHead(status, headers).end(JSON.stringify({ code, detail: 'No.' }));
  const page = (status, headers) => (response) => response.writeHead(status, headers).end('<html>');

  test('every retry is the same bytes, and finds the first proposal', async () => {
    const { propose, received } = await throughProxy([loseReply, page(502)]);
    expect(await propose()).toMatchObject({ status: 'pending', replayed: true });
    expect(received.map(({ body }) => body)).toEqual(Array(3).fill(received[0].body));
  });

  test('no retry comes before Retry-After, and none at all if that is too far off', async () => {
    const slowDown = (after) => problem(429, 'rate_limited', { 'retry-after': after });
    const { propose, received } = await throughProxy([slowDown('1'), slowDown('3600')]);
    expect(await failureOf(propose())).toMatchObject({ retryAfterMs: 3_600_000, outcome: 'none' });
    expect(received).toHaveLength(2);
    expect(received[1].timeMs - received[0].timeMs).toBeGreaterThanOrEqual(1000);
  });

  test.each([
    ['a lost reply and then a refusal', [loseReply, problem(401, 'unauthenticated')], 'unauthenticated'],
    ['an outage', Array(3).fill(problem(503, 'store_unavailable')), 'store_unavailable'],
    ['a page that is not ours', [page(200)], 'unreadable_reply'],
    ['a redirect', [page(307, { location: '/elsewhere' })], 'unreadable_reply'],
  ])('%s leaves the outcome unknown', async (_, faults, code) => {
    const { propose, received } = await throughProxy([...faults], { attempts: 2 });
    expect(await failureOf(propose())).toMatchObject({ code, outcome: 'unknown' });
    expect(received).toHaveLength(Math.min(faults.length, 2));
  });

  test('a server that was never reached had no effect', async () => {
    const { propose, close } = await throughProxy([], { attempts: 2 });
    close();
    expect(await failureOf(propose())).toMatchObject({ code: 'unreachable', outcome: 'none' });
  });

  test('a reply that never comes is given up on', async () => {
    const silent = (_, { signal }) => once(signal, 'abort').then(() => Promise.reject(signal.reason));
    const client = connect({ fetch: silent, attempts: 1, timeoutMs: 20 });
    expect(await failureOf(client.get('x'))).toMatchObject({ code: 'unreachable', outcome: 'unknown' });
  });

  test.each([
    ['a request', () => {}],
    ['a pause', problem(503, 'store_unavailable', { 'retry-after': '60' })],
  ])('an abort ends %s, and nothing more is sent', async (_, fault) => {
    const stop = new AbortController();
    const { propose, received } = await throughProxy([fault]);
    const failing = failureOf(propose({ key: 'ticket-7', signal: stop.signal }));
    await expect.poll(() => received).toHaveLength(1);
    stop.abort();
    expect(await failing).toMatchObject({ code: 'aborted', outcome: 'unknown', key: 'ticket-7' });
    expect(received).toHaveLength(1);
  });
});
