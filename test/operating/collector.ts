import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

const attributesIn = ({ attributes }) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

const spansIn = ({ resourceSpans }) =>
  resourceSpans.flatMap(({ resource, scopeSpans }) =>
    scopeSpans
      .flatMap(({ spans }) => spans)
      .map((span) => ({ ...span, attributes: attributesIn(span), resource: attributesIn(resource) })),
  );

/** Takes OTLP over HTTP, and opens what comes as JSON. While `isSilent`, it never answers. */
export async function startCollector() {
  const collector = { requests: [], spans: [], isSilent: false };
  const server = createServer(async (request, response) => {
    const { url: path, headers } = request;
    const body = await buffer(request);
    collector.requests.push({ path, headers, body });
    if (collector.isSilent) return;
    if (headers['content-type'] === 'application/json') collector.spans.push(...spansIn(JSON.parse(body)));
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(collector, {
    env: {
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${server.address().port}`,
      OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
      OTEL_BSP_SCHEDULE_DELAY: '10',
    },
    spansOf: ({ id }) =>
      collector.spans.filter(({ attributes }) => attributes['countersign.proposal.id'] === id),
    close() {
      server.closeAllConnections();
      server.close();
    },
  });
}

export function newTrace(flags = '01') {
  const [traceId, spanId] = [16, 8].map((length) => randomBytes(length).toString('hex'));
  return { traceId, spanId, traceparent: `00-${traceId}-${spanId}-${flags}` };
}
