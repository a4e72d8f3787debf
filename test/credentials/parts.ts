import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { onTestFinished } from 'vitest';
import { load } from '../../packages/targets/src/action.fixture.ts';

export const answer = (response, status, body = {}, headers = {}) =>
  void response
    .writeHead(status, { 'content-type': 'application/json', ...headers })
    .end(JSON.stringify(body));

/** A server on loopback, which ends with the test. */
export async function serve(handle, tls?) {
  const server = tls ? createSecureServer(tls, handle) : createServer(handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { server, url: `http${tls ? 's' : ''}://127.0.0.1:${server.address().port}` };
}

/** A token endpoint. `instead(request, response)` may answer for it, by returning true. `fields` join each reply. */
export async function tokenEndpoint(fields = { expires_in: 3600 }, tls?) {
  const issuer = { fields, asked: [], issued: [], valid: new Set(), instead: undefined };
  const { url } = await serve(async (request, response) => {
    const form = Object.fromEntries(new URLSearchParams(await text(request)));
    const asked = { form, authorization: request.headers.authorization };
    issuer.asked.push(asked);
    if (await issuer.instead?.(asked, response)) return;
    const token = randomBytes(24).toString('hex');
    issuer.issued.push(token);
    issuer.valid.add(token);
    answer(response, 200, { access_token: token, token_type: 'Bearer', ...issuer.fields });
  }, tls);
  const clientFor = (id, more?) => ({
    oauth: { token_url: `${url}/token`, client_id: id, client_secret: `secret of ${id}`, ...more },
  });
  return Object.assign(issuer, { url, clientFor, accepts: (token) => issuer.valid.has(token) });
}

/**
 * An API, or at /mcp the official SDK's server with the tools `look` and `change`. It notes the token of each write that
 * takes effect. `accepts(token, isWrite, request)` decides who gets in.
 */
export async function target(accepts = () => true, tls?) {
  const shop = { accepts, effects: [], refused: 0, body: () => ({ state: 'open' }), metadata: undefined };
  const handlerFor = (token) =>
    createMcpHandler(() => {
      const server = new McpServer({ name: 'shop', version: '1' });
      const result = () => ({ content: [], structuredContent: shop.body(token) });
      server.registerTool('look', { annotations: { readOnlyHint: true } }, result);
      server.registerTool('change', {}, () => (shop.effects.push(token), result()));
      return server;
    });
  const { url, server } = await serve(async (request, response) => {
    const { method, headers } = request;
    if (request.url === '/metadata') return answer(response, 200, shop.metadata);
    const [body, isMcp] = [await text(request), request.url === '/mcp'];
    const token = headers.authorization?.replace('Bearer ', '');
    const isWrite = isMcp ? body.includes('"change"') : method !== 'GET';
    if (!(await shop.accepts(token, isWrite, request))) {
      shop.refused++;
      const challenge = { 'www-authenticate': `Bearer resource_metadata="${url}/metadata"` };
      return answer(response, 401, { error: `${token} is no good`, ...shop.body(token) }, challenge);
    }
    if (!isMcp) return (isWrite && shop.effects.push(token), answer(response, 200, shop.body(token)));
    const asked = new Request(`${url}/mcp`, { method, headers, body: body || undefined });
    const reply = await handlerFor(token).fetch(asked);
    response.writeHead(reply.status, Object.fromEntries(reply.headers));
    if (reply.body) Readable.fromWeb(reply.body).pipe(response);
    else response.end();
  }, tls);
  return Object.assign(shop, { url, server });
}

export const KINDS = {
  http: { path: '', look: { get: '/orders/1' }, change: { post: '/orders/1' } },
  mcp: { path: '/mcp', look: { tool: 'look' }, change: { tool: 'change' } },
};

/** Opens a connection as a service does, and drives it as the proposer and the executor do. */
export async function open(type, { url, ...settings }, environment?, folder?, prints?) {
  const { path, look, change } = KINDS[type];
  const steps = { observe: { order: look }, apply: change };
  const shop = { type, url: url + path, ...settings };
  return driving(await load({ shop }, steps, environment, folder, prints));
}

export function driving(loaded) {
  async function write(request, more?) {
    const connections = loaded.connectionsNow();
    const send = { writes: true, key: 'k', signal: AbortSignal.timeout(30_000), ...more };
    const credential = connections.credentialOf('shop', 'write');
    return (await connections.connectorOf('shop')).apply(request, { credential, ...send });
  }
  async function prepare() {
    const translated = await loaded.translate();
    if (!translated.prepared) throw new Error(JSON.stringify(translated));
    return translated.prepared.request;
  }
  return { ...loaded, prepare, write, change: async (more?) => write(await prepare(), more) };
}
