import { afterAll, beforeAll, expect, test } from 'vitest';
import { newTrace, startCollector } from '../operating/collector.ts';
import { METRICS_ENV, scrape } from '../operating/scrape.ts';
import { businessConfig } from '../support/business.ts';
import { deploy } from '../support/deployment.ts';
import { startTarget } from '../support/target.ts';
import { chooseCluster } from '../support/topology.ts';
import { describeOnKafka } from './harness.ts';
import { outsideAgent } from './outside-agent.ts';

describeOnKafka('operating separate processes', ['kcat', 'openssl', 'python3'], () => {
  chooseCluster({ store: 'sqlite' });
  let collector, target, system;

  beforeAll(async () => {
    [collector, target] = await Promise.all([startCollector(), startTarget()]);
    const config = businessConfig((document) => (document.max_backlog = 1));
    system = await deploy({ config, env: { ...target.env, ...collector.env, ...METRICS_ENV } });
  });
  afterAll(async () => {
    await system?.close();
    collector?.close();
    target?.close();
  });

  test('back-pressure, metrics and one trace hold across processes, for HTTP and for Kafka intake', async () => {
    const { instances } = system.topology.cluster;
    const metric = async (service, name, labels?) =>
      (await scrape(instances[service][0].url)).sum(name, labels);
    const [[bot], key] = await Promise.all([
      system.as('support-bot'),
      system.local('key', 'create', 'support-bot'),
    ]);
    const send = outsideAgent(system, JSON.parse(key.stdout));
    const lookUp = { action: 'get_order', args: { order_id: target.add('orders', {}).id } };
    const { traceId, traceparent } = newTrace();

    await instances.executor[0].stop();
    const held = await bot.until(await bot.post('/v1/proposals', lookUp), 'approved');
    await expect.poll(() => metric('projector', 'open_proposals', { status: 'approved' })).toBe(1);
    await expect.poll(() => metric('proposer', 'largest_backlog')).toBe(1);
    expect(await bot.post('/v1/proposals', lookUp)).toMatchObject({ http: 429, code: 'backlog_full' });
    const { id } = send(lookUp, { traceparent });
    await expect.poll(() => metric('proposer', 'overload_refusals_total')).toBe(2);

    await instances.executor[0].start();
    await bot.until(held, 'executed');
    await expect.poll(() => metric('proposer', 'largest_backlog')).toBe(0);
    send(lookUp, { id, traceparent });
    const spans = () => collector.spans.filter((span) => span.traceId === traceId);
    await expect.poll(spans).toHaveLength(3);
    const first = spans().find(({ name }) => name === 'countersign.propose');
    const children = spans().filter(({ parentSpanId }) => parentSpanId === first.spanId);
    expect(children.map(({ resource }) => resource['service.name']).sort()).toEqual([
      'countersign-executor',
      'countersign-policy',
    ]);

    const counts = Object.keys(instances).map((service) => metric(service, 'outcomes_total'));
    expect((await Promise.all(counts)).sort()).toEqual([0, 0, 0, 0, 2]);
    await expect
      .poll(() => metric('policy', 'consumer_lag_messages', { topic: 'countersign.proposals' }))
      .toBe(0);
    await expect.poll(() => metric('projector', 'projector_lag_seconds', { cursor: 'relay' })).toBe(0);
    for (const path of ['/metrics', '/%6detrics?x'])
      expect((await fetch(system.url + path)).status).toBe(404);
  });
});
