import { once } from 'node:events';
import { Agent, createServer, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { HOST } from './settings.js';

const RETRY_PAUSE_MS = 10;
const MAX_RETRY_MS = 120_000;

const agent = new Agent({ keepAlive: true });

/** Node's own consumer costs twice as much, and the harness shares the cores with what it measures. */
const json = (stream) =>
  new Promise((resolve, reject) => {
    let text = '';
    stream
      .setEncoding('utf8')
      .on('data', (chunk) => (text += chunk))
      .on('end', () => resolve(text))
      .on('error', reject);
    // MCP may answer with a stream of events, whose last one holds the result.
  }).then((text) =>
    JSON.parse(text.startsWith('event:') ? text.slice(text.lastIndexOf('\ndata:') + 6) : text),
  );

/** Posts `body` to a loopback port, or gets the path if there is none, and throws unless that succeeds. */
export async function send(port, path, body, moreHeaders) {
  const [method, headers] = body
    ? ['POST', { 'content-type': 'application/json', ...moreHeaders }]
    : ['GET', moreHeaders];
  const sent = request({ host: HOST, port, path, agent, method, headers }).end(JSON.stringify(body));
  const [reply] = await once(sent, 'response');
  const value = await json(reply);
  if (reply.statusCode < 300) return value;
  throw new Error(`${reply.statusCode} ${JSON.stringify(value)}`);
}

/** `/name/rest` is answered by `handlers.name`, which gets a POST's body or a GET's `rest`. */
export async function listen(port, handlers) {
  const server = createServer({ keepAliveTimeout: 0 }, async (incoming, reply) => {
    const [, name, rest] = incoming.url.split('/');
    reply.setHeader('content-type', 'application/json');
    try {
      const answer = await handlers[name](incoming.method === 'GET' ? rest : await json(incoming));
      reply.end(JSON.stringify(answer ?? null));
    } catch (error) {
      reply.writeHead(500).end(JSON.stringify(error.message));
    }
  });
  await once(server.listen(port, HOST), 'listening');
  return server;
}

export async function findFreePorts(names) {
  const held = await Promise.all(names.map(async (name) => [name, await listen(0, {})]));
  const ports = Object.fromEntries(held.map(([name, server]) => [name, server.address().port]));
  await Promise.all(held.map(([, server]) => once(server.close(), 'close')));
  return ports;
}

/** The first result of `attempt` that is truthy. */
export async function eventually(attempt) {
  const giveUpAtMs = performance.now() + MAX_RETRY_MS;
  for (;;) {
    const { value, cause } = await attempt().then(
      (value) => ({ value }),
      (cause) => ({ cause }),
    );
    if (value) return value;
    if (performance.now() > giveUpAtMs) throw new Error('A server did not become ready.', { cause });
    await sleep(RETRY_PAUSE_MS);
  }
}
