import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { folderWith } from '../../packages/connectors/src/connection.fixture.ts';
import { load } from '../../packages/targets/src/action.fixture.ts';
import { hasPostgres, startPostgres } from '../support/postgres-server.ts';
import { driving, open, target } from './parts.ts';

/** Files as Kubernetes mounts them: links into a folder, which is swapped for another. */
function mounted(values) {
  const folder = folderWith();
  let version = 0;
  function rotate(next) {
    const data = `..${++version}`;
    mkdirSync(join(folder, data));
    for (const [name, value] of Object.entries(next)) writeFileSync(join(folder, data, name), `${value}\n`);
    symlinkSync(data, join(folder, '..next'));
    renameSync(join(folder, '..next'), join(folder, '..data'));
    rmSync(join(folder, `..${version - 1}`), { recursive: true, force: true });
  }
  rotate(values);
  for (const name of Object.keys(values)) symlinkSync(`..data/${name}`, join(folder, name));
  return {
    rotate,
    env: Object.fromEntries(Object.keys(values).map((name) => [`${name}_FILE`, join(folder, name)])),
  };
}

const WRITE = { write: { headers: { authorization: 'Bearer ${TOKEN}' } } };

describe.each(['http', 'mcp'])('a secret in a file, over %s', (type) => {
  test('is read again, bridges an empty or missing file, and is concealed before and after', async () => {
    const [shop, { env, rotate }] = [await target(), mounted({ TOKEN: 'first-token' })];
    const { prepare, write, connections } = await open(type, { url: shop.url, ...WRITE }, env);
    const request = await prepare();
    for (const next of [{ TOKEN: 'first-token' }, { TOKEN: '' }, {}, { TOKEN: '\uFEFFsecond-token\r' }]) {
      rotate(next);
      await write(request);
    }
    expect(shop.effects).toEqual(['first-token', 'first-token', 'first-token', 'second-token']);
    expect(connections.scrub('first-token second-token')).not.toContain('token');
  });

  test('defers a write that is refused while it rotates, and no other', async () => {
    const { env, rotate } = mounted({ TOKEN: 'first-token' });
    const shop = await target((_, isWrite) => !isWrite || (rotate({ TOKEN: 'second-token' }), false));
    const { change } = await open(type, { url: shop.url, ...WRITE }, env);
    expect([await change(), await change()]).toMatchObject([{ outcome: 'deferred' }, { outcome: 'failed' }]);
  });
});

test("a file in a setting is bound as a variable is, except for the proxy's password", async () => {
  const keys = [];
  const shop = await target((_token, _isWrite, { headers }) => keys.push(headers['x-api-key']));
  const { env, rotate } = mounted({ KEY: 'first-key' });
  const opened = await open('http', { url: shop.url, headers: { 'x-api-key': '${KEY}' } }, env);
  const [first, proxied] = [await opened.translate(), mounted({ PASSWORD: 'first-password' })];
  rotate({ KEY: 'second-key' });
  const { translation } = await opened.translate();
  expect(keys).toEqual(['first-key', 'second-key']);
  expect(translation.boundSettings).not.toEqual(first.translation.boundSettings);
  expect(opened.connectionsNow().scrub('first-key second-key')).not.toContain('key');

  const proxy = { url: shop.url, user: 'us', password: '${PASSWORD}' };
  const behind = await load({ shop: { type: 'http', url: shop.url, proxy } }, {}, proxied.env);
  const before = await behind.translate();
  proxied.rotate({ PASSWORD: 'second-password' });
  expect((await behind.translate()).translation).toEqual(before.translation);
  expect(behind.connectionsNow().openingOf('shop').settings.proxy.password).toBe('second-password');
});

test('an MCP server that was started with a secret is replaced when that is rotated', async () => {
  const server = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, method } = JSON.parse(line);
    const result = {
      initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 'a', version: '1' } },
      'tools/list': { tools: [{ name: 'who', inputSchema: { type: 'object' } }] },
      'tools/call': { content: [], structuredContent: { pid: process.pid, token: process.env.TOKEN } },
    }[method];
    if (result) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
  })`;
  const { env, rotate } = mounted({ TOKEN: 'first-token' });
  const credential = { env: { TOKEN: '${TOKEN}' } };
  const shop = {
    type: 'mcp',
    command: process.execPath,
    args: ['-e', server],
    read: credential,
    write: credential,
  };
  const { change } = driving(await load({ shop }, { apply: { tool: 'who' } }, env));
  const first = (await change()).result.structuredContent;
  rotate({ TOKEN: 'second-token' });
  expect([first.token, (await change()).result.structuredContent.token]).toEqual([
    'first-token',
    'second-token',
  ]);
  await vi.waitFor(() => expect(() => process.kill(first.pid, 0)).toThrow('ESRCH'), 30_000);
});

test.skipIf(!hasPostgres)(
  'a pool takes up a new role and password (needs PostgreSQL installed)',
  async () => {
    const server = await startPostgres();
    onTestFinished(() => server.stop());
    await server.sql(
      `CREATE ROLE first LOGIN PASSWORD 'first-password'; CREATE ROLE second LOGIN PASSWORD 'second-password'`,
    );
    const { env, rotate } = mounted({ DB_USER: 'first', DB_PASSWORD: 'first-password' });
    const [statements, read] = [
      { who: 'SELECT current_user::text AS who' },
      { user: '${DB_USER}', password: '${DB_PASSWORD}' },
    ];
    const action = {
      effect: 'read',
      recovery: undefined,
      observe: { me: { statement: 'who' } },
      apply: { statement: 'who' },
    };
    const { translate } = await load(
      { shop: { type: 'postgres', url: server.url, statements, read } },
      action,
      env,
    );
    const who = async () => (await translate()).translation.observed.me.who;
    expect(await who()).toBe('first');
    rotate({ DB_USER: 'second', DB_PASSWORD: 'second-password' });
    expect(await who()).toBe('second');
    await server.sql(
      `ALTER ROLE second PASSWORD 'third-password'; SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'second'`,
    );
    rotate({ DB_USER: 'second', DB_PASSWORD: 'third-password' });
    expect(await who()).toBe('second');
  },
);
