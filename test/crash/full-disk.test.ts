import { openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { titled } from '../kafka/harness.ts';
import { apiClient } from '../support/api-client.ts';
import { run, startServing } from '../support/program.ts';
import { latch, startTarget } from '../support/target.ts';
import { findMountFault, mountSmallDisk } from './small-disk.ts';

const CONFIG = join(import.meta.dirname, '../support/business.yaml');
const DISK_IS_FULL = {
  http: 503,
  code: 'store_unavailable',
  detail: expect.stringContaining('disk is full'),
};
const REFUSAL_COUNT = 50;
const fault = findMountFault();

describe.skipIf(fault)(titled('on a disk that holds both the data and the log lines', fault), () => {
  let disk, target, server, anyone, bot, reviewer, oncall;
  /** Each has an `order` and its `proposal`, and is at this point when the disk fills. */
  let waiting, aboutToStart, inFlight;
  const released = latch();

  const local = (...args) => [...args, '--config', CONFIG, '--data', join(disk.folder, 'data')];
  const newOrder = () => target.add('orders', { note: '' });
  const setNote = (order) => bot.propose('set_note', { order_id: order.id, note: 'new' }, { key: order.id });
  const logLines = () => readFileSync(disk.fromOutside('serve.log'), 'utf8').trimEnd().split('\n');

  /** Each refusal is logged, so these use up what was left of the last block of the file of log lines. */
  async function overfillTheLog() {
    const replies = [];
    while (replies.length < REFUSAL_COUNT) replies.push(await oncall.stop());
    return replies;
  }

  beforeAll(async () => {
    [disk, target] = await Promise.all([mountSmallDisk(), startTarget()]);
    const { prefix } = disk;
    const stderr = openSync(disk.fromOutside('serve.log'), 'a');
    server = await startServing(local('serve', '--port', '0'), { prefix, stderr, env: target.env });
    const clientFor = async (name) =>
      apiClient(() => server.url, (await run(local('token', 'create', name), { prefix })).stdout.trim());
    [bot, reviewer, oncall] = await Promise.all(['support-bot', 'reviewer', 'oncall'].map(clientFor));
    anyone = apiClient(() => server.url, undefined);

    const orders = [newOrder(), newOrder(), newOrder()];
    [waiting, aboutToStart, inFlight] = await Promise.all(
      orders.map(async (order) => ({ order, proposal: await setNote(order) })),
    );
    const [rechecking, committed] = [latch(), latch()];
    aboutToStart.order.onRead((proceed) => (rechecking.open(), released.opened.then(proceed)));
    inFlight.order.onWrite((proceed) => {
      const reply = proceed();
      committed.open();
      return released.opened.then(() => reply);
    });
    for (const { proposal } of [aboutToStart, inFlight]) await reviewer.vote(proposal);
    await Promise.all([rechecking.opened, committed.opened]);
    disk.fill();
    released.open();
  });
  afterAll(async () => {
    await server?.stop('SIGKILL');
    target?.close();
    await disk?.unmount();
  });

  test('once it is full, proposals, votes and stops are refused with the reason', async () => {
    expect(await setNote(newOrder())).toMatchObject(DISK_IS_FULL);
    expect(await reviewer.vote(waiting.proposal)).toMatchObject(DISK_IS_FULL);
    expect(await oncall.stop()).toMatchObject(DISK_IS_FULL);
  });

  test('a list is whole, or says that it is not', async () => {
    const reply = await reviewer.get('/v1/proposals?status=executing');
    expect(reply).toMatchObject(reply.incomplete ? { http: 200 } : { items: [{ id: inFlight.proposal.id }] });
  });

  test('the server outlives log lines that it cannot write, and does not say that it is ready', async () => {
    expect(await overfillTheLog()).toMatchObject(Array(REFUSAL_COUNT).fill(DISK_IS_FULL));
    expect(await anyone.get('/healthz')).toMatchObject({ http: 200 });
    expect(await anyone.get('/readyz')).toMatchObject({ http: 503, code: 'store_unavailable' });
  });

  test('no write is sent whose start cannot be recorded, and no outcome is reported unrecorded', async () => {
    expect(await bot.read(aboutToStart.proposal)).toMatchObject({ status: 'approved' });
    expect(aboutToStart.order.writesReceived()).toEqual([]);
    expect(await bot.read(inFlight.proposal)).toMatchObject({ status: 'executing' });
  });

  describe('once there is room again', () => {
    let jobs;
    beforeAll(async () => {
      await overfillTheLog();
      disk.makeRoom();
      await vi.waitUntil(async () => (await anyone.get('/readyz')).http === 200, 60_000);
      const order = newOrder();
      const later = { order, proposal: await setNote(order) };
      for (const { proposal } of [waiting, later]) await reviewer.vote(proposal);
      jobs = [waiting, aboutToStart, inFlight, later];
      for (const { proposal } of jobs) await bot.outcome(proposal);
    });

    test('it is ready and all work goes on, without a restart', async () => {
      expect(await anyone.get('/readyz')).toMatchObject({ http: 200 });
      for (const { order, proposal } of jobs) {
        expect(await bot.read(proposal)).toMatchObject({ status: 'executed' });
        expect(order.writesReceived()).toHaveLength(1);
      }
      expect(await oncall.stops()).toEqual([]);
      expect((await reviewer.get('/v1/proposals')).items).toHaveLength(4);
    });

    test('log lines resume, and none is cut short', async () => {
      await expect
        .poll(() => logLines().filter((line) => line.includes('"ExecutionSucceeded"')))
        .toHaveLength(4);
      expect(logLines().map((line) => JSON.parse(line).msg)).toContain('A request failed.');
    });

    test('it stops cleanly when the disk fills again, and the log verifies', async () => {
      disk.fill();
      await overfillTheLog();
      expect(await server.stop()).toBe(0);
      disk.makeRoom();
      expect(await run(local('audit', 'verify'), disk)).toMatchObject({
        exitCode: 0,
        stdout: expect.stringContaining('4 effects'),
      });
    });
  });
});
