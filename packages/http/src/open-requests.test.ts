import { once } from 'node:events';
import { ok } from '@countersign/core';
import { createLogger } from '@countersign/process';
import { expect, onTestFinished, test } from 'vitest';
import { OpenRequests } from './open-requests.ts';
import { Server } from './server.ts';

test("a full server refuses agents' waits first, then agents, then people, and never a stop", async () => {
  const gate = { admitRequest: async ({ headers }) => ok({ principal: { kind: headers.authorization } }) };
  const overloads = [];
  const server = new Server(gate, createLogger('silent'), {
    limits: { agentsThatWait: 1, agents: 2, people: 3 },
    onOverload: (code) => overloads.push(code),
  });
  let heldCount = 0;
  const hold = async (_, { signal }) => (heldCount++, await once(signal, 'abort'), ok({ body: {} }));
  const answer = async () => ok({ body: {} });
  server.mount({}, [
    { method: 'GET', path: '/hold', handle: hold },
    { method: 'GET', path: '/read', handle: answer },
    { method: 'GET', path: '/stop', handle: answer, worksWhileInactive: true },
  ]);
  const url = await server.app.listen({ host: '127.0.0.1', port: 0 });
  onTestFinished(() => server.close());
  const statusOf = async (kind, path) =>
    (await fetch(url + path, { headers: { authorization: kind } })).status;

  const seen = [];
  for (let count = 1; count <= 3; count++) {
    void statusOf('person', '/hold');
    await expect.poll(() => heldCount).toBe(count);
    seen.push([
      await statusOf('agent', '/read?wait=5'),
      await statusOf('agent', '/read'),
      await statusOf('person', '/read?wait=5'),
      await statusOf('person', '/stop'),
    ]);
  }
  expect(seen).toEqual([
    [429, 200, 200, 200],
    [429, 429, 200, 200],
    [429, 429, 429, 200],
  ]);
  expect(overloads).toEqual(Array(6).fill('overloaded'));
});

test('a caller that fills the limit on open requests leaves places for others', () => {
  const open = new OpenRequests();
  const fill = (caller) => {
    let count = 0;
    for (; open.hasRoomFor(caller, 20_000); count++) open.add(caller);
    return count;
  };
  expect(['a', 'b', 'c', 'a'].map(fill)).toEqual([20_000, 1000, 500, 0]);
  for (let count = 0; count < 2000; count++) open.remove('a');
  expect(fill('a')).toBe(500);
});
