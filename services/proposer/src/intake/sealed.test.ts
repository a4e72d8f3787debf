import { randomBytes } from 'node:crypto';
import { AnswerReader } from '@countersign/bus';
import { ok } from '@countersign/core';
import { expect, test } from 'vitest';
import { SealedCalls } from './sealed.ts';

/** Every call is refused as soon as `configuration` resolves, which is enough to see which copies are served. */
function serving(configuration) {
  const answerKey = randomBytes(32);
  const statuses = [];
  const proposer = {
    world: { nowMs: () => 10 },
    configuration: { active: () => configuration },
    reader: { load() {} },
  };
  const publishAnswer = async (_, part) =>
    statuses.push((await new AnswerReader(answerKey).take(part)).status);
  const calls = new SealedCalls(proposer, {}, { publishAnswer });
  const request = {
    key: { agent: 'bot' },
    receipt: 'r',
    answerKey,
    content: { method: 'GET', path: '/v1/actions' },
  };
  return { statuses, send: (expiresAtMs) => calls.handle({ ...request, body: ok(undefined), expiresAtMs }) };
}

test('a replay of the same bytes is not answered, and a real resend is', async () => {
  const { statuses, send } = serving(undefined);
  for (const expiresAtMs of [20, 20, 19, 21]) await send(expiresAtMs);
  expect(statuses).toEqual([503, 503]);
});

test('a resend of a call that is under way starts nothing, and is told that it was taken', async () => {
  let finish;
  const { statuses, send } = serving(new Promise((resolve) => (finish = resolve)));
  const first = send(20);
  await send(21);
  await send(22);
  finish();
  await first;
  expect(statuses).toEqual([202, 202, 503]);
});

test('a request that expired while it waited for its turn is not run', async () => {
  const { statuses, send } = serving(new Promise(() => undefined));
  await send(10);
  expect(statuses).toEqual([429]);
});
