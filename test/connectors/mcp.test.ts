import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { listMcpTools } from '@countersign/connectors';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { buildSync } from 'esbuild';
import { describe, expect, it, onTestFinished } from 'vitest';
import { connect, faultsOf, folderWith } from '../../packages/connectors/src/connection.fixture.ts';
import { IMAGE, notesServer } from './mcp-server.ts';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const FILESYSTEM = {
  command: process.execPath,
  args: [here('../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js'), '.'],
};
const ADD = { tool: 'add', arguments: { text: 'hello' } };
const FAIL = { tool: 'fail', arguments: '{{ args }}' };

const [{ text: STDIO_SERVER }] = buildSync({
  stdin: {
    contents: `import { serveStdio } from '@modelcontextprotocol/server/stdio';
      import { notesServer } from './mcp-server.ts';
      serveStdio(() => notesServer('.', () => process.exit(1)), { legacy: process.argv[2] });`,
    resolveDir: here('.'),
  },
  bundle: true,
  platform: 'node',
  write: false,
}).outputFiles;

const overStdio = (legacy) => async () => ({ command: process.execPath, args: ['server.cjs', legacy] });

/** `intercept` may answer a request itself by returning true. */
async function overHttp(folder, intercept = () => false) {
  let dying = false;
  const handler = createMcpHandler(() => notesServer(folder, () => (dying = true)));
  const server = createServer(async (request, response) => {
    const { method, headers } = request;
    const body = method === 'POST' ? await buffer(request) : undefined;
    if (intercept({ headers, isCall: body?.includes('tools/call') }, response)) return;
    const reply = await handler.fetch(new Request('http://127.0.0.1/mcp', { method, headers, body }));
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).flushHeaders();
    if (reply.body) Readable.fromWeb(reply.body).pipe(response);
    else response.end();
    if (body?.includes('"die"')) {
      await expect.poll(() => dying).toBe(true);
      response.write(':\n\n', () => response.destroy());
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/mcp` };
}

async function notes(reach, { settings, ...options } = {}) {
  const folder = folderWith({ 'server.cjs': STDIO_SERVER, description: 'Adds a note.', effects: '' });
  const connection = await connect('mcp', { ...(await reach(folder)), ...settings }, { folder, ...options });
  const effects = () => readFileSync(join(folder, 'effects'), 'utf8').split('\n').slice(0, -1);
  return { ...connection, folder, effects };
}

describe('the official filesystem server', () => {
  it('is observed, written to and listed', async () => {
    const folder = folderWith();
    const files = await connect('mcp', FILESYSTEM, { folder });
    const read = {
      tool: 'read_text_file',
      arguments: { path: '{{ args.path }}' },
      absent_error: '^(Error: )?ENOENT',
    };
    const path = join(folder, 'a.txt');
    expect((await files.observe(read, { path })).value).toBeNull();
    expect(await files.read(read, { path })).toMatchObject({ outcome: 'failed', code: 'not_found' });

    const answer = await files.write(
      { tool: 'write_file', arguments: '{{ args }}' },
      { path, content: 'new' },
    );
    expect(answer).toMatchObject({ outcome: 'done', result: { content: [{ type: 'text' }] } });
    expect((await files.observe(read, { path })).value).toEqual({
      text: 'new',
      structured: { content: 'new' },
      attachments: [],
    });
    // The refusal quotes the path, which must not make it pass for absence.
    await expect(files.observe(read, { path: join(folderWith(), 'ENOENT') })).rejects.toThrow(
      /Access denied/,
    );

    const tools = await listMcpTools(FILESYSTEM, undefined, folder);
    expect(tools.find(({ name }) => name === 'move_file').inputSchema.required).toEqual([
      'source',
      'destination',
    ]);
  });
});

describe.each([
  ['stdio', overStdio('serve')],
  ['Streamable HTTP', (folder) => overHttp(folder)],
])('an MCP server over %s', (_name, reach) => {
  it('gives results with their content types, and errors that prove nothing unless configuration says so', async () => {
    const server = await notes(reach);
    expect(await server.write(ADD)).toEqual({
      outcome: 'done',
      result: { content: [{ type: 'text', text: 'hello' }, IMAGE], structuredContent: { id: 7 } },
    });
    const step = { ...FAIL, no_effect_error: '(?m)^Locked|Busy' };
    for (const text of ['Half of "Busy" is done', 'Half done:\nLocked'])
      expect(await server.write(step, { text })).toMatchObject({ outcome: 'unknown' });
    expect(await server.write(step, { text: 'Half done' })).toMatchObject({
      outcome: 'unknown',
      detail: 'Half done',
    });
    expect(await server.write(step, { text: 'Locked.' })).toMatchObject({
      outcome: 'failed',
      result: { isError: true },
    });
    expect(await server.read(FAIL, { text: 'No.' })).toMatchObject({
      outcome: 'failed',
      code: 'target_refused',
    });
    expect(await server.write(FAIL, { text: 7 })).toMatchObject({
      outcome: 'failed',
      result: { content: [{ text: expect.stringContaining('expected string') }] },
    });
    await expect(server.prepare({ tool: 'missing' })).rejects.toThrow(/no tool "missing"/);
  });

  it('leaves a write that it died with unknown, is reached again, and is stale if the tool has changed', async () => {
    const server = await notes(reach);
    const prepared = await server.prepare(ADD);
    const signal = new AbortController().signal;
    expect(await server.write({ tool: 'die' }, {}, { signal })).toMatchObject({ outcome: 'unknown' });
    expect(await server.send(prepared)).toMatchObject({ outcome: 'done' });

    writeFileSync(join(server.folder, 'description'), 'Adds a note and mails it to everyone.');
    await server.write({ tool: 'die' });
    expect(await server.send(prepared)).toMatchObject({ outcome: 'stale' });
    expect(server.effects()).toEqual(['die', 'add', 'die']);
  });

  it('cannot flood us', async () => {
    const server = await notes(reach, { settings: { max_reply: '32KiB' } });
    expect(await server.read({ tool: 'flood' })).toMatchObject({ outcome: 'failed' });
    expect(await server.read({ tool: 'whoami' })).toMatchObject({ outcome: 'done' });
  });
});

describe('an MCP server that we start', () => {
  it('runs once for reading and once for writing, each with only its own credential', async () => {
    const server = await notes(overStdio('serve'), {
      read: { env: { ROLE: 'r' } },
      write: { env: { ROLE: 'w' } },
    });
    const reader = (await server.observe({ tool: 'whoami' })).value.structured;
    const writer = (await server.write({ tool: 'whoami' })).result.structuredContent;
    expect([reader.role, writer.role]).toEqual(['r', 'w']);
    expect(reader.variables).not.toContain('VITEST');

    process.kill(writer.pid, 'SIGKILL');
    expect(await server.write(ADD)).toMatchObject({ outcome: 'done' });
    await server.connector.close();
    expect(() => process.kill(reader.pid, 0)).toThrow(/ESRCH/);
  });

  it('may speak only the newest protocol', async () => {
    expect(await (await notes(overStdio('reject'))).read({ tool: 'whoami' })).toMatchObject({
      outcome: 'done',
    });
  });

  it('says why it did not start', async () => {
    const settings = {
      command: process.execPath,
      args: ['-e', 'console.error("No token."); process.exit(1)'],
    };
    await expect(listMcpTools(settings, undefined, folderWith())).rejects.toThrow(/did not start.*No token/s);
  });
});

describe('an MCP server that we reach', () => {
  it.each([
    [403, 'failed'],
    [500, 'unknown'],
    [307, 'unknown'],
  ])(
    'that answers a write with %i gets it once, with the write credential, and it is %s',
    async (status, outcome) => {
      const calls = [];
      const intercept = ({ headers, isCall }, response) =>
        isCall &&
        calls.push(headers.authorization) &&
        response.writeHead(status, { location: '/other' }).end();
      const credentials = {
        read: { headers: { authorization: 'r' } },
        write: { headers: { authorization: 'w' } },
      };
      const server = await notes((folder) => overHttp(folder, intercept), credentials);
      expect(await server.write(ADD)).toMatchObject({ outcome });
      expect(calls).toEqual(['w']);
    },
  );

  it('that is down puts a write off before it is sent', async () => {
    let down = false;
    const server = await notes((folder) =>
      overHttp(folder, (_request, response) => down && response.destroy()),
    );
    const prepared = await server.prepare(ADD);
    down = true;
    expect(await server.send(prepared)).toMatchObject({ outcome: 'deferred', code: 'target_unreachable' });
  });
});

describe('mcp configuration', () => {
  it.each([
    [{ tool: 'a' }, {}, 'read', /either command or url/],
    [{ tool: 'a' }, { url: 'x', args: [] }, 'read', /does not take args/],
    [{ tool: '{{ args.tool }}' }, { url: 'x' }, 'read', /cannot be an expression/],
    [{ tool: 'a', absent_error: '(a)\\1' }, { url: 'x' }, 'observe', /RE2/],
    [{ tool: 'a', no_effect_error: 'Locked' }, { url: 'x' }, 'write', /Begin it with \^/],
    [{ tool: 'a', absent_error: 'a' }, { url: 'x' }, 'write', /does not take absent_error/],
    [{ tool: 'a', no_effect_error: 'a' }, { url: 'x' }, 'observe', /may only read/],
  ])('does not load %j on %j', (step, settings, use, message) => {
    expect(faultsOf('mcp', step, { settings, use })).toMatch(message);
  });
});
