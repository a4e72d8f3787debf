import { setImmediate as aTurn } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { LastingError } from './answers.ts';
import { connect, folderWith } from './connection.fixture.ts';
import { answering, shopThat } from './http/shop.fixture.ts';
import { sharingReads } from './limits.ts';
import { ReplyAccount, ReplyMemory } from './reply-memory.ts';

/** A flow that is alone has room for one piece of work with large replies. */
function newMemory() {
  const memory = new ReplyMemory({ small: 1000, share: 1e6, reserved: 1e6, round: 2e6 });
  return (flow = 'a') => new ReplyAccount(flow, memory);
}
const mustWait = (room, weight) => room.whenFree(weight) !== undefined;

function holding(account, weight) {
  expect(mustWait(account, weight)).toBe(false);
  account.add(weight);
  account.endRound();
  return account;
}

test('a large reply waits for its own flow, and a small one or another flow’s does not', () => {
  const open = newMemory();
  const [first, second, other] = [holding(open(), 1e6), open(), open('b')];
  expect([mustWait(second, 1001), mustWait(open(), 1000), mustWait(other, 1e6)]).toEqual([
    true,
    false,
    false,
  ]);
  expect([first.isCrowded, second.isCrowded]).toEqual([false, true]);
  other.release();
  expect(second.stage).toBe('new');
  first.release();
  expect(second.stage).toBe('admitted');
});

test('work that is admitted never waits again in that round, which ends once it has brought too much', () => {
  const account = newMemory()();
  for (let count = 0; count < 3; count++) {
    expect(mustWait(account, 1e6)).toBe(false);
    account.add(1e6);
  }
  expect(() => account.add(1)).toThrow(LastingError);
  account.endRound();
  expect(() => account.add(1)).not.toThrow();
});

test('pieces of work that fill their flow and all need more go on one at a time', () => {
  const open = newMemory();
  const [first, second] = [holding(open(), 6e5), holding(open(), 6e5)];
  holding(first, 6e5);
  expect([mustWait(second, 6e5), second.stage]).toEqual([true, 'holding']);
  first.release();
  expect(second.stage).toBe('admitted');
});

test('admitted work gets a socket though work that waits for its memory holds all that it may', async () => {
  const [open, inTurn] = [newMemory(), sharingReads(1)];
  const [admitted, waiter] = [open(), open()];
  void admitted.whenFree(2000);
  void inTurn({ room: waiter }, () => waiter.whenFree(2000));
  expect(await inTurn({ room: admitted }, async () => 'read')).toBe('read');
});

test('work that leaves a request open counts until that ends', async () => {
  const open = newMemory();
  const [account, waiter] = [holding(open(), 1e6), open()];
  let end;
  account.keepUntil(new Promise((resolve) => (end = resolve)));
  account.release();
  expect(mustWait(waiter, 2000)).toBe(true);
  end();
  await aTurn();
  expect(waiter.stage).toBe('admitted');
});

test('the answer to a write is read when its patience ends, though no room has come', async () => {
  const open = newMemory();
  void open().forAnswer(1000).whenFree(2000);
  const account = open();
  const shop = await shopThat(answering(200, JSON.stringify({ text: 'x'.repeat(3e6) })));
  const answer = await shop.write({ post: '/o' }, {}, { room: account.forAnswer(200) });
  expect([answer.outcome, answer.result.text.length, account.stage]).toEqual(['done', 3e6, 'holding']);
});

const TEXT = 'x'.repeat(200_000);
const moduleOf = (code) => connect('module', { path: 'a.js' }, { folder: folderWith({ 'a.js': code }) });
const commandOf = (output) =>
  connect('command', { program: '/bin/cat' }, { folder: folderWith({ 'out.json': output }) });
const CAT = { args: ['out.json'], output: 'json' };

test.each([
  ['http', () => shopThat(answering(200, JSON.stringify(TEXT))), { get: '/o' }],
  [
    'compressed http',
    () => shopThat(answering(200, gzipSync(JSON.stringify(TEXT)), { 'content-encoding': 'gzip' })),
    { get: '/o' },
  ],
  ['command', () => commandOf(JSON.stringify(TEXT)), CAT],
  ['files', () => connect('files', { root: folderWith({ 'a.txt': TEXT }) }), { read: 'a.txt' }],
  ['module', () => moduleOf(`export const observe = { get: () => '${TEXT}' };`), { call: 'get' }],
])('a large result from %s waits for room, and then comes whole', async (_, openTarget, step) => {
  const [open, target] = [newMemory(), await openTarget()];
  const [first, second] = [open(), open()];
  const expected = await target.read(step);
  await target.read(step, {}, { room: first });
  let answer;
  const reading = target.read(step, {}, { room: second }).then((given) => (answer = given));
  await expect.poll(() => second.hasWaited, { interval: 5 }).toBe(true);
  expect(answer).toBeUndefined();
  first.release();
  await reading;
  expect([answer.outcome, answer.result]).toEqual(['done', expected.result]);
});

describe('a reply with too many values fails a look-up, and leaves a write unknown', () => {
  const dense = `[${'0,'.repeat(250_000)}0]`;

  test.each([
    ['command', () => commandOf(dense), CAT],
    [
      'module',
      () => moduleOf('export const observe = { get: () => Array(250_000).fill(0) }, apply = observe;'),
      { call: 'get' },
    ],
  ])('%s', async (_, openTarget, step) => {
    const target = await openTarget();
    await expect(target.observe(step)).rejects.toThrow(/at most 250,000 values/);
    expect(await target.write(step)).toMatchObject({ outcome: 'unknown' });
  });
});
