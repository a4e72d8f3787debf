import { randomBytes } from 'node:crypto';
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Countersign, startRun } from '@countersign/client';
import { connectKafka } from '@countersign/client/kafka';
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { findFreePort, findKafkaFault } from '../../infra/kafka/broker.js';
import { titled } from '../kafka/harness.ts';
import { businessConfig } from '../support/business.ts';
import { deploy } from '../support/deployment.ts';
import { ROOT, run } from '../support/program.ts';
import { latch, startTarget } from '../support/target.ts';
import { converse } from './frameworks.ts';

const fault = findKafkaFault();

describe.skipIf(fault)(titled('the client on Kafka', fault), () => {
  // The manual's example names no namespace, so this suite has the shared broker's default one.
  const brokers = inject('brokers');
  let target, system, bot, reviewer, key, intake, unsealed;
  const createKey = async () => (await system.local('key', 'create', 'support-bot')).stdout;
  const order = () =>
    target.add('orders', { customer: 'a', state: 'paid', total_cents: 9000, refunded_cents: 0 });
  const refund = ({ id }, cents = 500) => ({
    ...{ action: 'refund_order', args: { order_id: id, amount_cents: cents }, key: id },
  });
  const pendingOn = async ({ id }) => {
    const find = async () => (await reviewer.get(`/v1/proposals?status=pending&target=order/${id}`)).items;
    await expect.poll(find).toHaveLength(1);
    return (await find())[0];
  };
  const connect = (options?) => new Countersign({ intake, fetch: () => expect.unreachable(), ...options });
  /** The token can read, and a proposal that it tries to send over HTTP fails the test. */
  const connectUnsealed = (token = bot.token) =>
    new Countersign({
      ...{ url: system.url, token, intake: unsealed, attempts: 1 },
      fetch: (url, init) => (/\/v1\/proposals(\?|$)/.test(url) ? expect.unreachable() : fetch(url, init)),
    });
  const KINDS = [
    ['sealed', () => intake, connect],
    ['with a key file of the first release', () => unsealed, connectUnsealed],
  ];

  beforeAll(async () => {
    target = await startTarget();
    system = await deploy({
      config: businessConfig(),
      env: { ...target.env, COUNTERSIGN_KAFKA: brokers.join() },
    });
    [[bot, reviewer], key] = await Promise.all([system.as('support-bot', 'reviewer'), createKey()]);
    const keys = [key, { ...JSON.parse(key), sealingKey: undefined }];
    [intake, unsealed] = await Promise.all(keys.map((key) => connectKafka({ brokers, key })));
  });
  afterAll(async () => {
    await Promise.all([intake?.close(), unsealed?.close()]);
    await system?.close();
    target?.close();
  });

  test.each(KINDS)('%s, a proposal is followed to its outcome, and its key replays', async (_, given) => {
    const [intake, paid] = [given(), order()];
    const following = intake.submit(refund(paid), { waitMs: 100_000 });
    const { id } = await reviewer.approve(await pendingOn(paid));
    expect(await following).toMatchObject({
      id,
      status: 'executed',
      final: true,
      outcome: 'done',
      replayed: false,
    });
    expect(await intake.submit(refund(paid))).toMatchObject({ id, outcome: 'done', replayed: true });
    await expect(intake.submit(refund(paid, 1))).rejects.toMatchObject({
      code: 'key_conflict',
      outcome: 'unknown',
    });
    expect(paid.effects()).toHaveLength(1);
  });

  test.each(KINDS)('%s, calls side by side each get their own answer', async (_, given) => {
    const intake = given();
    const [denied, left] = await Promise.all([
      intake.submit(refund(order(), 500_000)),
      intake.submit(refund(order()), { waitMs: 200 }),
    ]);
    expect(denied).toMatchObject({ status: 'denied', code: 'amount_blocked', final: true, outcome: 'none' });
    expect(left).toMatchObject({ final: false, outcome: 'none' });
  });

  test.each(KINDS)('%s, a wait follows a revision', async (_, given, connect) => {
    const [intake, client, paid] = [given(), connect(), order()];
    const following = intake.submit(refund(paid), { waitMs: 100_000 });
    const revised = await client.revise(await pendingOn(paid), refund(paid, 300).args);
    expect(revised).toMatchObject({ status: 'pending', args: { amount_cents: 300 } });
    await client.cancel(revised);
    expect(await following).toMatchObject({ id: revised.id, status: 'cancelled', outcome: 'none' });
  });

  test.each(KINDS)("%s, an agent's tools get their results", async (_, _given, connect) => {
    const paid = order();
    const started = await startRun(connect(), { onPending: (proposal) => reviewer.approve(proposal) });
    const { results } = await converse('ai-sdk', started, [
      [{ id: 'a', name: 'refund_order', args: refund(paid).args }],
    ]);
    expect(results).toMatchObject([{ outcome: 'done', result: { amount_cents: 500 } }]);
  });

  test("a handoff's client does not borrow the key's authority", async () => {
    const { token } = await connect({ token: bot.token }).handOff({ ttl: '1m', actions: ['get_order'] });
    const denial = { status: 'denied', code: 'unknown_tool', message: expect.any(String) };
    for (const client of [
      connect(),
      new Countersign({ url: system.url, token: bot.token, intake: unsealed }),
    ])
      expect(await client.withToken(token).propose('refund_order', refund(order()).args)).toMatchObject(
        denial,
      );
    expect(await intake.submit(refund(order()), { token })).toMatchObject(denial);
    expect(() => connect().withToken(undefined)).toThrow('`token` is empty');
    expect(() => connectUnsealed(token)).toThrow('A handoff cannot be used');
    await expect(unsealed.submit(refund(order()), { token })).rejects.toThrow('cannot carry a token');
  });

  test('a request and an answer may be larger than a message of the default size', async () => {
    const args = { order_id: order().id, note: randomBytes(2_000_000).toString('hex') };
    const answer = await intake.submit({ action: 'drop_tables', args });
    expect(answer.args.note === args.note).toBe(true);
  });

  test("the manual's example needs only the packages that it names, and lets its process exit", async () => {
    const manual = readFileSync(join(ROOT, 'docs/reference/client.md'), 'utf8');
    const [, names, sample] = /npm install (kafkajs.*?)\n.*?```js\n(.*?)```/s.exec(manual);
    const modules = join(system.folder, 'node_modules');
    for (const name of ['dist', 'package.json'])
      cpSync(join(ROOT, 'packages/client', name), join(modules, '@countersign/client', name), {
        recursive: true,
      });
    for (const [name] of names.split(' ').map((wanted) => wanted.split('@')))
      symlinkSync(join(ROOT, 'node_modules', name), join(modules, name));
    system.write('assistant.key.json', key);
    system.write('sample.mjs', `${sample.replace('127.0.0.1:9092', brokers[0])}console.log(status);`);
    // This deployment has no notes.
    expect(await run([], { program: 'sample.mjs', cwd: system.folder })).toMatchObject({
      stdout: 'denied\n',
      exitCode: 0,
    });
  });

  test('a request or a wait that is lost in a crash is sent again', async () => {
    const [waited, never] = [order(), latch()];
    const following = intake.submit(refund(waited), { waitMs: 100_000 });
    const pending = await pendingOn(waited);
    const lost = [intake, unsealed].map((sender) => {
      const [paid, hasArrived] = [order(), latch()];
      paid.onRead(() => (hasArrived.open(), never.opened));
      return { paid, hasArrived, submitting: sender.submit(refund(paid)) };
    });
    for (const { hasArrived } of lost) await hasArrived.opened;
    await system.crash();
    for (const { paid, submitting } of lost)
      expect(await submitting).toMatchObject({ id: (await pendingOn(paid)).id, final: false });
    await reviewer.approve(pending);
    expect(await following).toMatchObject({ outcome: 'done', result: { amount_cents: 500 } });
  });

  test('a request that nobody answers ends as unknown: at its time-out, on an abort, or on closing', async () => {
    const stranger = { ...JSON.parse(key), keyId: 'key_000000000000' };
    const unheard = await connectKafka({ brokers, key: stranger, timeoutMs: 300 });
    onTestFinished(() => unheard.close());
    const request = refund(order());
    const failure = (code) => ({ code, outcome: 'unknown', key: request.key });
    await expect(unheard.submit(request)).rejects.toMatchObject(failure('unreachable'));
    await expect(unheard.submit(request, { signal: AbortSignal.timeout(20) })).rejects.toMatchObject(
      failure('aborted'),
    );
    await Promise.all([
      expect(unheard.submit(request)).rejects.toMatchObject(failure('aborted')),
      unheard.close(),
    ]);
  });

  test('a bad key, an absent broker and an oversized request are each named', async () => {
    await expect(connectKafka({ brokers, key: key.slice(1) })).rejects.toThrow(/^`key` must be/);
    const absent = `127.0.0.1:${await findFreePort()}`;
    await expect(connectKafka({ brokers: [absent], key })).rejects.toThrow(`Cannot use Kafka at ${absent}`);
    for (const [sender, length] of [
      [intake, 4 * 1024 * 1024],
      [unsealed, 1e6],
    ]) {
      const huge = { action: 'set_note', args: { note: 'x'.repeat(length) } };
      await expect(sender.submit(huge)).rejects.toMatchObject({ code: 'too_large', outcome: 'none' });
    }
  });
});
