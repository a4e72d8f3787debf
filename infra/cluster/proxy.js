import { Agent, createServer, request } from 'node:http';
import { unescape } from 'node:querystring';
import { pipeline } from 'node:stream';
import { listen, LOOPBACK } from '../launcher.js';

/** @typedef {'proposer' | 'approval'} HttpService */

/** The services keep an idle connection open for the same time. */
const KEEP_ALIVE_MS = 72_000;

/** ../nginx.conf has the same table. Every other request goes to the approval service. */
const PROPOSER_REQUESTS = [
  /^POST \/v1\/(proposals|plans)$/,
  /^(GET|HEAD) \/v1\/(proposals|plans)\/[^/]+$/,
  /^POST \/v1\/proposals\/[^/]+\/(cancel|revise|undo|start|finish)$/,
  /^POST \/v1\/plans\/[^/]+\/cancel$/,
  /^\w+ \/(v1\/handoffs|v1\/actions|mcp)(\/|$)/,
];

/**
 * @param {string} method
 * @param {string} path
 * @returns {HttpService}
 */
const serviceFor = (method, path) =>
  PROPOSER_REQUESTS.some((pattern) => pattern.test(`${method} ${path}`)) ? 'proposer' : 'approval';

/**
 * @param {import('node:http').ServerResponse} response
 * @param {HttpService} service
 */
function answerUnavailable(response, service) {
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

/**
 * Starts the reverse proxy that gives the cluster one origin, on loopback. It streams requests and responses,
 * and spreads requests over a service's instances round-robin.
 * @param {number} port
 * @param {(service: HttpService) => readonly string[]} urlsOf The instances that are listening now.
 */
export async function startProxy(port, urlsOf) {
  const agent = new Agent({ keepAlive: true, timeout: KEEP_ALIVE_MS / 2 });
  const requestCounts = { proposer: 0, approval: 0 };

  /** @param {HttpService} service */
  function nextInstanceUrl(service) {
    const urls = urlsOf(service);
    return urls.length === 0 ? undefined : urls[requestCounts[service]++ % urls.length];
  }

  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (incoming, response) => {
    const { method = 'GET', url: pathAndQuery = '/', headers } = incoming;
    const [path = ''] = pathAndQuery.split('?');
    // Metrics are for a scraper inside the network. The path is decoded because the services decode it too.
    if (unescape(path) === '/metrics') {
      response.writeHead(404).end();
      return;
    }
    const service = serviceFor(method, path);
    const instanceUrl = nextInstanceUrl(service);
    if (!instanceUrl) {
      answerUnavailable(response, service);
      return;
    }
    const outgoing = request(instanceUrl, { method, path: pathAndQuery, headers, agent });
    outgoing.on('response', (reply) => {
      response.writeHead(reply.statusCode ?? 502, reply.headers).flushHeaders();
      pipeline(reply, response, () => undefined);
    });
    outgoing.on('error', () => {
      if (!response.headersSent) answerUnavailable(response, service);
    });
    // When the caller hangs up, the service must stop waiting too.
    response.on('close', () => {
      if (!response.writableFinished) outgoing.destroy();
    });
    incoming.pipe(outgoing);
  });
  const boundPort = await listen(
    server,
    port,
    (code) => `Cannot listen on port ${port}: ${code}. Choose another --port.`,
  );

  return {
    url: `http://${LOOPBACK}:${boundPort}`,
    close() {
      server.close();
      server.closeAllConnections();
      agent.destroy();
    },
  };
}
