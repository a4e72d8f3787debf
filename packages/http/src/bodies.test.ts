import { once } from 'node:events';
import { request } from 'node:http';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { ok } from '@countersign/core';
import { createLogger } from '@countersign/process';
import { expect, onTestFinished, test } from 'vitest';
import * as z from 'zod';
import { Server } from './server.ts';

const LARGE = JSON.stringify({ text: 'x'.repeat(100_000) });
const TIGHT = { each: 1, all: Infinity, maxWaitMs: 20 };

/** Each caller has room for one body of each kind. `/work` holds its body, and `/wait` only waits. */
async function serve() {
  const principalOf = (name) => ({ kind: name === 'ann' ? 'person' : 'agent', name });
  const gate = { admitRequest: async ({ headers }) => ok({ principal: principalOf(headers.authorization) }) };
  const bodyLimits = { arriving: TIGHT, small: TIGHT, large: TIGHT };
  const server = new Server(gate, createLogger('silent'), { bodyLimits, maxUnreadBytes: 1 });
  const held = [];
  const untilEnd = (signal) => async () => (await once(signal, 'abort'), ok({ body: {} }));
  const route = (path, handle) => ({
    method: 'POST',
    path,
    body: z.unknown(),
    handle: (_, asked) => handle(asked),
  });
  server.mount({}, [
    route('/answer', async () => ok({ body: {} })),
    route('/long', async () => ok({ body: { text: 'x'.repeat(16_000_000) } })),
    route('/work', ({ body, signal }) => (held.push(new WeakRef(body)), untilEnd(signal)())),
    route(
      '/wait',
      async ({ body, signal }) => (held.push(new WeakRef(body)), ok({ later: untilEnd(signal) })),
    ),
  ]);
  const url = await server.app.listen({ host: '127.0.0.1', port: 0 });
  const sent = [];
  onTestFinished(() => (sent.forEach((outgoing) => outgoing.destroy()), server.close()));
  function open(name, path, headers = {}) {
    const outgoing = request(url + path, {
      method: 'POST',
      agent: false,
      headers: {
        authorization: name,
        'content-type': 'application/json',
        connection: 'keep-alive',
        ...headers,
      },
    });
    sent.push(outgoing.on('error', () => undefined));
    return outgoing;
  }
  const post = async (name, path, body, headers?) =>
    (await once(open(name, path, headers).end(body), 'response'))[0];
  const statusOf = async (name, body, headers?) => (await post(name, '/answer', body, headers)).statusCode;
  async function hold(name, path, body) {
    const count = held.length;
    open(name, path).end(body);
    await expect.poll(() => held.length, { interval: 5 }).toBe(count + 1);
  }
  return { open, post, statusOf, hold, held };
}

test("an agent's large bodies wait for each other, and hold up no small one, no other agent and no vote", async () => {
  const { post, statusOf, hold } = await serve();
  await hold('bot', '/work', LARGE);
  expect(await post('bot', '/answer', LARGE)).toMatchObject({
    statusCode: 429,
    headers: { 'retry-after': '1' },
  });
  expect(await statusOf('bot', LARGE, { 'transfer-encoding': 'chunked' })).toBe(429);
  expect([await statusOf('bot', '{}'), await statusOf('other', LARGE)]).toEqual([200, 200]);

  for (const body of ['{}', LARGE]) await hold('ann', '/work', body);
  expect([await statusOf('ann', '{}'), await statusOf('ann', LARGE)]).toEqual([200, 429]);
});

test('a slow sender holds up only its own large bodies, until it hangs up', async () => {
  const { open, statusOf } = await serve();
  const slow = open('bot', '/answer', { 'content-length': LARGE.length });
  slow.write('{');
  await expect.poll(() => statusOf('bot', LARGE), { interval: 5 }).toBe(429);
  expect([await statusOf('bot', '{}'), await statusOf('other', LARGE)]).toEqual([200, 200]);
  slow.destroy();
  await expect.poll(() => statusOf('bot', LARGE), { interval: 5 }).toBe(200);
});

test('a request that waits keeps neither its room nor its body', async () => {
  const { statusOf, hold, held } = await serve();
  await hold('bot', '/wait', LARGE);
  expect(await statusOf('bot', LARGE)).toBe(200);
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
  expect(held[0].deref()).toBeUndefined();
});

test('a body that is refused gives its room back, and one with too many values is too large', async () => {
  const { post, statusOf } = await serve();
  const bodies = [LARGE.slice(1), `[${'0,'.repeat(250_000)}0]`, LARGE];
  const statuses = [];
  for (const body of bodies) statuses.push(await statusOf('bot', body));
  expect(statuses).toEqual([400, 413, 200]);
  expect((await post('bot', '/nowhere', LARGE)).statusCode).toBe(404);
});

test('an agent that leaves large replies unread is refused until it has read them', async () => {
  const { post, statusOf } = await serve();
  const unread = await post('bot', '/long', '{}');
  expect([await statusOf('bot', '{}'), await statusOf('other', '{}')]).toEqual([429, 200]);
  await once(unread.resume(), 'end');
  await expect.poll(() => statusOf('bot', '{}'), { interval: 5 }).toBe(200);
});
