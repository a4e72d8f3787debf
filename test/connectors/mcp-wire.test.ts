import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { LastingError } from '@countersign/connectors';
import { describe, expect, it, onTestFinished } from 'vitest';
import { connect, folderWith } from '../../packages/connectors/src/connection.fixture.ts';
import { replyTo } from './raw-mcp-server.js';

const STDIO = { command: process.execPath, args: [join(import.meta.dirname, 'raw-mcp-server.js')] };
const SAY = { tool: 'say', arguments: '{{ args }}' };
const JSON_TYPE = { 'content-type': 'application/json' };

const asJson = (bytes, response) => response.writeHead(200, JSON_TYPE).end(bytes);
const asGzip = (bytes, response) =>
  response.writeHead(200, { ...JSON_TYPE, 'content-encoding': 'gzip' }).end(gzipSync(bytes));
const asEvents = (bytes, response) =>
  response
    .writeHead(200, { 'content-type': 'text/event-stream', 'content-encoding': 'gzip' })
    .end(gzipSync(Buffer.concat([Buffer.from('event: message\r\ndata: '), bytes, Buffer.from('\r\n\r\n')])));

/** `intercept` may answer a message itself by returning true. */
async function listen(send, intercept = () => false) {
  const calls = [];
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const body = await text(request);
    const message = JSON.parse(body);
    if (message.method === 'tools/call') calls.push({ url: request.url, headers: request.headers });
    if (intercept(message, response, server)) return;
    if (message.method === 'server/discover') return response.writeHead(400).end();
    if (message.id === undefined) return response.writeHead(202).end();
    send(replyTo(body), response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, calls };
}

const overHttp = async (send, intercept) => connect('mcp', { url: (await listen(send, intercept)).url });

describe.each([
  ['stdio', () => connect('mcp', STDIO, { folder: folderWith() })],
  ['HTTP', () => overHttp(asJson)],
  ['HTTP with gzip', () => overHttp(asGzip)],
  ['compressed server-sent events', () => overHttp(asEvents)],
])('over %s', (_name, open) => {
  it('long numbers arrive whole, bad bytes are not passed for text, and a paused call is resumed', async () => {
    const server = await open();
    const long = {
      results: ['{"structuredContent":{"id":9223372036854775807,"rate":0.12345678901234567891,"n":7}}'],
    };
    const exact = { id: '9223372036854775807', rate: '0.12345678901234567891', n: 7 };
    expect((await server.write(SAY, long)).result.structuredContent).toEqual(exact);
    const seen = await server.observe(SAY, long);
    expect(seen.value.structured).toEqual(exact);
    const args = { id: exact.id, named: '18446744073709551615', text: '18446744073709551615' };
    const back = await server.prepare({ ...SAY, numbers: ['named'] }, args, {
      observations: { seen: [seen] },
    });
    expect((await server.send(back)).result.content[0].text).toContain(
      '{"id":9223372036854775807,"named":18446744073709551615,"text":"18446744073709551615"}',
    );

    const latin1 = { results: ['{"content":[{"type":"text","text":"Z\xfcrich"}]}'] };
    expect(await server.read(SAY, latin1)).toMatchObject({ outcome: 'failed', detail: 'It is not UTF-8.' });
    expect(await server.write(SAY, latin1)).toMatchObject({
      outcome: 'done',
      warnings: [expect.any(String)],
    });

    const results = [
      '{"resultType":"input_required","requestState":"1"}',
      '{"structuredContent":{"round":2}}',
    ];
    expect((await server.write(SAY, { results })).result.structuredContent).toEqual({ round: 2 });
  });
});

describe('a status in answer to a write', () => {
  const scope = { 'www-authenticate': 'Bearer error="insufficient_scope", scope="notes:write"' };
  const saying = (text) => ({ content: [{ text }] });

  it.each([
    [
      403,
      scope,
      '',
      { code: 'target_unauthorized', result: saying('error="insufficient_scope" scope="notes:write"') },
    ],
    [401, {}, '{"error":"Expired."}', { code: 'target_unauthorized', result: saying('Expired.') }],
    [429, { 'retry-after': '7' }, '', { outcome: 'deferred', code: 'rate_limited', retryAfterMs: 7000 }],
    [
      400,
      {},
      '{"id":ID,"error":{"code":-32602,"message":"No."}}',
      { outcome: 'failed', result: saying('No.') },
    ],
    [400, {}, '{"id":ID,"error":{"code":-32603,"message":"Oh."}}', { outcome: 'unknown' }],
    [499, {}, '', { outcome: 'unknown' }],
    [503, { 'retry-after': '7' }, '', { outcome: 'unknown' }],
  ])('%i with %j and %j gives %j', async (status, headers, body, answer) => {
    const server = await overHttp(
      asJson,
      ({ method, id }, response) =>
        method === 'tools/call' && response.writeHead(status, headers).end(body.replace('ID', id)),
    );
    expect(await server.write(SAY)).toMatchObject(answer);
  });

  it.each([
    [503, { outcome: 'deferred', retryAfterMs: 7000 }],
    [429, { outcome: 'deferred', retryAfterMs: 7000 }],
    [401, { outcome: 'failed', code: 'target_unauthorized' }],
    [404, { outcome: 'failed' }],
  ])('%i before the call gives %j', async (status, answer) => {
    let isBroken = false;
    const server = await overHttp(
      asJson,
      (_, response) => isBroken && response.writeHead(status, { 'retry-after': '7' }).end(),
    );
    const prepared = await server.prepare(SAY);
    isBroken = true;
    expect(await server.send(prepared)).toMatchObject(answer);
    const error = await server.observe(SAY).catch((thrown) => thrown);
    expect(error instanceof LastingError).toBe(answer.outcome === 'failed');
  });
});

describe('a write that has not left', () => {
  it('is deferred if the server goes away between the list and the call', async () => {
    let isLast = false;
    const server = await overHttp(asJson, ({ method }, response, listener) => {
      response.setHeader('connection', 'close');
      if (isLast && method === 'tools/list') listener.close();
    });
    const prepared = await server.prepare(SAY);
    isLast = true;
    expect(await server.send(prepared)).toMatchObject({
      outcome: 'deferred',
      detail: expect.stringContaining('ECONNREFUSED'),
    });
  });

  it('is held back at once and never sent, while one that has left is not disturbed', async () => {
    const folder = folderWith();
    const methods = () => readFileSync(join(folder, 'methods'), 'utf8').trim().split('\n');
    // With a credential of its own, the write has to start a process.
    const server = await connect('mcp', STDIO, { folder, write: { env: { ROLE: 'w' } } });
    const prepared = await server.prepare(SAY);
    for (const [method, outcome] of [
      ['initialize', 'deferred'],
      ['tools/list', 'deferred'],
      ['tools/call', 'done'],
    ]) {
      const hold = join(folder, `hold-${method.replace('/', '-')}`);
      writeFileSync(hold, '');
      const stop = new AbortController();
      const answer = server.send(prepared, { holdBack: stop.signal });
      await expect.poll(() => methods().at(-1)).toBe(method);
      stop.abort();
      if (outcome === 'deferred') await answer;
      rmSync(hold);
      expect(await answer).toMatchObject({ outcome });
    }
    expect(methods().slice(2)).toEqual(['initialize', 'tools/list', 'tools/list', 'tools/call']);
  });

  it('is deferred by a server that ends as it starts, and failed by one that is not there', async () => {
    const prepared = { request: { tool: 'say' } };
    const outcomeWith = async (command) => (await (await connect('mcp', { command })).send(prepared)).outcome;
    expect([await outcomeWith('false'), await outcomeWith(join(folderWith(), 'none'))]).toEqual([
      'deferred',
      'failed',
    ]);
  });
});

describe("the environment's values", () => {
  it('reach a program, and not its request', async () => {
    const folder = folderWith();
    const settings = { ...STDIO, env: { SITE: 'eu-${TENANT}' } };
    const server = await connect('mcp', settings, { folder, env: { TENANT: 'acme' } });
    expect((await server.prepare(SAY)).request.server).toEqual(settings);
    expect(readFileSync(join(folder, 'started'), 'utf8')).toMatch(/ eu-acme$/);
  });

  it('reach an address, of which the request shows only the origin', async () => {
    const { url, calls } = await listen(asJson);
    const settings = { url: '${MCP_URL}', headers: { 'x-key': '${KEY}' } };
    const server = await connect('mcp', settings, { env: { MCP_URL: `${url}/s3cret`, KEY: 'k-123' } });
    const prepared = await server.prepare(SAY);
    expect(prepared.request.server).toEqual({ ...settings, url: `${url}/\${MCP_URL}` });
    await server.send(prepared);
    expect(calls).toMatchObject([{ url: '/s3cret', headers: { 'x-key': 'k-123' } }]);
    expect(Object.keys(calls[0].headers).filter((name) => /ticket|transfer-encoding/.test(name))).toEqual([]);
  });
});
