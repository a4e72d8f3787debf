import { join } from 'node:path';
import Database from 'better-sqlite3';
import { beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { findFreePort } from '../../infra/kafka/broker.js';
import { startSystem } from '../../packages/host/src/system.ts';
import { startStandIn } from '../eventstoredb/index.ts';
import { apiClient } from '../support/api-client.ts';
import { businessConfig, useBusiness } from '../support/business.ts';
import { deploy } from '../support/deployment.ts';
import { latch } from '../support/target.ts';
import { METRICS_ENV, scrape } from './scrape.ts';

describe('on SQLite', () => {
  const business = useBusiness({ inProcess: true });
  beforeEach(business.reset);

  test('a store that reads but cannot be written is unready, until it can be, with no work sent', async () => {
    const { system, oncall } = business;
    const db = new Database(join(system.folder, '.countersign/log.db'));
    onTestFinished(() => db.exec('DROP TRIGGER IF EXISTS full').close());
    const probeCount = () => db.prepare("SELECT count(*) FROM events WHERE stream = 'probes'").pluck().get();
    expect(await oncall.get('/readyz')).toMatchObject({ http: 200 });
    expect(probeCount()).toBe(0);

    db.exec("CREATE TRIGGER full BEFORE INSERT ON events BEGIN SELECT raise(FAIL, 'no room'); END");
    expect(await oncall.stop({ action: 'categorise' })).toMatchObject({ http: 503 });
    expect(await oncall.get('/readyz')).toMatchObject({ http: 503, code: 'store_unavailable' });
    expect(await oncall.get('/healthz')).toMatchObject({ http: 200 });
    expect((await scrape(system.url, oncall.token)).sum('ready')).toBe(0);

    db.exec('DROP TRIGGER full');
    for (let count = 0; count < 2; count++) expect(await oncall.get('/readyz')).toMatchObject({ http: 200 });
    expect(probeCount()).toBe(1);
    expect(await system.verify()).toMatchObject({ ok: true });
  });

  test('a process that is shutting down is unready while it finishes its write', async () => {
    const { system, bot, reviewer, order, refund } = business;
    const [slow, answer] = [order(), latch()];
    onTestFinished(answer.open);
    slow.onWrite((proceed) => answer.opened.then(proceed));
    await reviewer.vote(await refund(bot, slow, 100));
    await expect.poll(slow.writesReceived).toHaveLength(1);

    const readyz = `${system.url}/readyz`;
    const stopping = system.topology.stop();
    await expect
      .poll(() =>
        fetch(readyz).then(
          ({ ok }) => ok,
          () => false,
        ),
      )
      .toBe(false);
    expect(system.logs()).not.toContain('ExecutionSucceeded');
    answer.open();
    await stopping;
    expect(system.logs()).toContain('ExecutionSucceeded');
  });
});

test('while the EventStoreDB stand-in is down a process is unready, and still serves its metrics', async () => {
  const standIn = await startStandIn();
  onTestFinished(() => standIn.stop());
  const system = await deploy({
    config: businessConfig(),
    inProcess: true,
    store: standIn.url,
    env: METRICS_ENV,
  });
  onTestFinished(() => system.close());
  const readiness = () => system.withToken().get('/readyz');

  await standIn.restart(async () => {
    const [answer, { sum }] = await Promise.all([readiness(), scrape(system.url)]);
    expect(answer).toMatchObject({ http: 503, code: 'store_unavailable' });
    expect([sum('ready'), sum('stops_active')]).toEqual([0, NaN]);
    expect(sum('unreadable_gauges')).toBeGreaterThan(0);
  });
  await expect.poll(readiness).toMatchObject({ http: 200 });
});

test('a process that starts while the broker is down takes stops, and stays in its balancer as degraded', async () => {
  const system = await deploy({
    config: 'version: 1\npeople: { oncall: { roles: [operator] } }',
    inProcess: true,
  });
  onTestFinished(() => system.close());
  const [{ token }] = await system.as('oncall');
  await system.topology.stop();
  const options = { config: join(system.folder, 'countersign.yaml'), host: '127.0.0.1', port: 0 };
  const kafka = [`127.0.0.1:${await findFreePort()}`];
  const { url, stop } = await startSystem({ ...options, kafka, only: ['approval'], logLevel: 'silent' }, {});
  onTestFinished(stop);
  const oncall = apiClient(() => url, token);

  const degraded = { http: 200, status: 'degraded', code: 'bus_unavailable' };
  expect(await apiClient(() => url).get('/readyz')).toEqual(degraded);
  expect(await oncall.get('/readyz')).toMatchObject({
    ...degraded,
    detail: expect.stringContaining(kafka[0]),
  });
  expect((await scrape(url, token)).sum('ready')).toBe(0);
  expect(await oncall.stop()).toMatchObject({ http: 201, inFlight: [] });
  expect(await oncall.get('/v1/proposals')).toEqual({ http: 200, items: [], next: null });
});
