import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { businessConfig } from '../support/business.ts';
import { deploy } from '../support/deployment.ts';
import { CREDENTIALS, startTarget } from '../support/target.ts';
import { newTrace, startCollector } from './collector.ts';

let collector, target, system, bot, reviewer;

beforeAll(async () => {
  [collector, target] = await Promise.all([startCollector(), startTarget()]);
  system = await deploy({ config: businessConfig(), env: { ...target.env, ...collector.env } });
  [bot, reviewer] = await system.as('support-bot', 'reviewer');
});
afterAll(async () => {
  await system?.close();
  collector?.close();
  target?.close();
});
beforeEach(() => {
  collector.isSilent = false;
  return system.reset();
});

const order = () => target.add('orders', { note: 'planted-note' }, `planted-${randomUUID()}`);
const propose = (action, args, headers) =>
  bot.post('/v1/proposals?wait=60', { action, args, key: `planted-${randomUUID()}` }, headers);
const lookUp = (headers?) => propose('get_order', { order_id: order().id }, headers);
async function spansOf(proposal, count) {
  await expect.poll(() => collector.spansOf(proposal)).toHaveLength(count);
  return collector.spansOf(proposal);
}

test("a proposal's spans continue the agent's trace, from proposing to the target's answer", async () => {
  const { traceId, spanId, traceparent } = newTrace();
  const proposal = await propose('set_note', { order_id: order().id, note: 'planted' }, { traceparent });
  await reviewer.approve(proposal);

  const [first, ...later] = await spansOf(proposal, 6);
  expect(first).toMatchObject({ name: 'countersign.propose', traceId, parentSpanId: spanId });
  expect(later.map(({ name, attributes }) => [name, attributes['countersign.service']])).toEqual([
    ['countersign.policy', 'policy'],
    ['countersign.vote', 'approval'],
    ['countersign.approval', 'approval'],
    ['countersign.queue', 'executor'],
    ['countersign.execute', 'executor'],
  ]);
  for (const span of later) expect(span).toMatchObject({ traceId, parentSpanId: first.spanId });
  expect(new Set([first, ...later].map((span) => span.spanId)).size).toBe(6);
  expect(later.at(-1).attributes).toMatchObject({
    'countersign.action': 'set_note',
    'countersign.status': 'executed',
  });
});

test.each([{}, { traceparent: 'planted' }, { traceparent: `00-${'0'.repeat(32)}-${'0'.repeat(16)}-01` }])(
  'with no usable traceparent, a proposal has one trace of its own (%j)',
  async (headers) => {
    const [first, ...later] = await spansOf(await lookUp(headers), 3);
    expect(first.parentSpanId).toBeUndefined();
    for (const span of later)
      expect(span).toMatchObject({ traceId: first.traceId, parentSpanId: first.spanId });
  },
);

test('a trace that the agent does not sample gets no spans', async () => {
  const unsampled = await lookUp({ traceparent: newTrace('00').traceparent });
  await spansOf(await lookUp(), 3);
  expect(collector.spansOf(unsampled)).toEqual([]);
});

test.each(['_meta', 'header'])('a call over MCP continues the trace in its %s', async (place) => {
  const { traceId, traceparent } = newTrace();
  const params = { name: 'get_order', arguments: { order_id: order().id } };
  const response = await fetch(`${system.url}/mcp`, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${bot.token}`,
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
      ...(place === 'header' && { traceparent }),
    },
    body: JSON.stringify({
      ...{ jsonrpc: '2.0', id: 1, method: 'tools/call' },
      params: { ...params, ...(place === '_meta' && { _meta: { traceparent } }) },
    }),
  });
  await response.text();
  await expect.poll(() => collector.spans.filter((span) => span.traceId === traceId)).toHaveLength(3);
});

test('an unknown outcome is an error, and no span holds private text or a credential', async () => {
  const silent = order();
  silent.onWrite(() => undefined);
  const proposal = await propose('set_note', { order_id: silent.id, note: 'planted' });
  await reviewer.approve(proposal);
  await spansOf(await propose('planted_action', { planted: 1 }), 2);

  expect((await spansOf(proposal, 6)).at(-1)).toMatchObject({ status: { code: 2 } });
  const sent = Buffer.concat(collector.requests.map(({ body }) => body)).toString();
  for (const text of ['planted', bot.token, ...Object.values(CREDENTIALS)]) expect(sent).not.toContain(text);
});

test('a collector that never answers holds up neither proposals nor a shutdown', async () => {
  const { OTEL_EXPORTER_OTLP_PROTOCOL, ...byDefault } = collector.env;
  const forever = { OTEL_EXPORTER_OTLP_TIMEOUT: '3600000', OTEL_BSP_EXPORT_TIMEOUT: '3600000' };
  await system.crash(() => (collector.isSilent = true), { ...target.env, ...byDefault, ...forever });
  await lookUp();
  await expect.poll(() => collector.requests.at(-1).headers['content-type']).toBe('application/x-protobuf');

  expect(await lookUp()).toMatchObject({ status: 'executed' });
  await system.topology.stop();
  expect(collector.requests.at(-1).path).toBe('/v1/traces');
});
