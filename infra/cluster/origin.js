import { once } from 'node:events';
import { Agent, createServer, request } from 'node:http';
import { unescape } from 'node:querystring';
import { pipeline } from 'node:stream';

/** As long as the services keep theirs. */
const KEEP_ALIVE_MS = 72_000;

/** The same table as in ../nginx.conf. The approval service has every other route. */
const PROPOSER_REQUESTS = [
  /^POST \/v1\/proposals$/,
  /^(GET|HEAD) \/v1\/proposals\/[^/]+$/,
  /^POST \/v1\/proposals\/[^/]+\/(cancel|revise|undo)$/,
  /^\w+ \/(v1\/handoffs|v1\/actions|mcp)(\/|$)/,
];

export const serviceFor = (method, path) =>
  PROPOSER_REQUESTS.some((pattern) => pattern.test(`${method} ${path}`)) ? 'proposer' : 'approval';

function refuse(response, service) {
  const detail = `No ${service} service answered. The request may or may not have been recorded. It is safe to send it again.`;
  response.writeHead(503, { 'content-type': 'application/problem+json', 'retry-after': '1' });
  response.end(
    JSON.stringify({
      type: 'about:blank',
      title: 'Service Unavailable',
      status: 503,
      code: 'service_unavailable',
      detail,
    }),
  );
}

/** The cluster's one origin, on loopback. It streams both ways, and takes a service's instances in turn. */
export async function startOrigin(port, urlsOf) {
  const agent = new Agent({ keepAlive: true, timeout: KEEP_ALIVE_MS / 2 });
  const turns = { proposer: 0, approval: 0 };

  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (incoming, response) => {
    const { method, url: path, headers } = incoming;
    const [route] = path.split('?');
    // Each process's metrics are for a scraper on the inside. Services decode a path before they route it.
    if (unescape(route) === '/metrics') return void response.writeHead(404).end();
    const service = serviceFor(method, route);
    const urls = urlsOf(service);
    if (urls.length === 0) return refuse(response, service);
    const outgoing = request(urls[turns[service]++ % urls.length], { method, path, headers, agent });
    outgoing.on('response', (reply) => {
      response.writeHead(reply.statusCode, reply.headers).flushHeaders();
      pipeline(reply, response, () => undefined);
    });
    outgoing.on('error', () => response.headersSent || refuse(response, service));
    // A caller who hangs up ends the wait at the service too.
    response.on('close', () => response.writableFinished || outgoing.destroy());
    incoming.pipe(outgoing);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error) => {
    throw new Error(`Cannot listen on port ${port}: ${error.code}. Choose another --port.`);
  });

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.close();
      server.closeAllConnections();
      agent.destroy();
    },
  };
}
