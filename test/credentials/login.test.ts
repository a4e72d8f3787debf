import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { logInToMcp } from '@countersign/connectors';
import { expect, onTestFinished, test } from 'vitest';
import { findFreePort } from '../../infra/kafka/broker.js';
import { folderWith } from '../../packages/connectors/src/connection.fixture.ts';
import { namesFound } from '../secrets/search.ts';
import { runCommand } from '../support/command.ts';
import { deploy } from '../support/deployment.ts';
import { PROGRAM, ROOT } from '../support/program.ts';
import { answer, open, serve, target } from './parts.ts';
import { browse, protectedShop } from './provider.ts';

async function shopWithLogin(login = {}, options?) {
  const { shop, authority } = await protectedShop(options);
  const folder = folderWith();
  const given = typeof login === 'function' ? login(authority) : login;
  /** Each is as another process on the same data folder. */
  const start = (url = shop.url) =>
    open('mcp', { url, read: { login: given }, write: { login: given } }, {}, folder);
  const first = await start();
  function logIn(use, visit = async (url) => fetch(await browse(url))) {
    const { connections } = first;
    const connection = {
      use,
      credential: connections.credentialOf('shop', use),
      ...connections.openingOf('shop'),
    };
    return new Promise((resolve, reject) => {
      logInToMcp(connection, (url, offer) => void visit(url, offer).catch(reject)).then(resolve, reject);
    });
  }
  return { ...first, shop, authority, folder, start, logIn };
}

/** Runs the built program, and answers each address that it prints as a person with no browser on that machine does. */
async function runPasting(args, cwd) {
  const child = spawn(process.execPath, [PROGRAM, ...args], {
    cwd,
    env: { NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE },
  });
  onTestFinished(() => void child.kill());
  const output = { stdout: '', stderr: '' };
  child.stdout.on('data', (text) => (output.stdout += text));
  createInterface({ input: child.stderr }).on('line', async (line) => {
    output.stderr += `${line}\n`;
    if (line.startsWith('  http')) child.stdin.write(`nonsense\n${await browse(line.trim())}\n`);
  });
  const [exitCode] = await once(child, 'close');
  return { ...output, exitCode };
}

test('a server that needs a login is imported, and a running Countersign takes up the login and refreshes it', async () => {
  const { shop, authority } = await protectedShop();
  shop.body = () => ({ seen: authority.secrets });
  const url = `${shop.url}/mcp`;
  expect((await runCommand(['import', 'mcp', '--url', url])).stderr).toContain('Add --login');
  const imported = await runPasting(['import', 'mcp', '--url', url, '--login', '--name', 'shop']);
  expect(imported).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('countersign login shop') });
  authority.secrets.length = 0;

  const system = await deploy({ config: imported.stdout, inProcess: true });
  onTestFinished(() => system.close());
  expect((await system.local('check')).stdout).not.toContain('warning');
  const [agent, reviewer] = await system.as('assistant', 'reviewer');
  const early = await agent.propose('change', {});
  expect(JSON.stringify(await reviewer.read(early))).toContain('countersign login shop --for read');

  const loggedIn = await runPasting(['login', 'shop'], system.folder);
  expect(loggedIn).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/for read.*\n.*for write/) });
  expect(loggedIn.stderr).toContain('That address is not from this login.');
  const proposal = await agent.propose('change', {});
  authority.revokeTokens();
  const ended = await reviewer.approve(proposal);
  expect([ended.status, shop.effects.length]).toEqual(['executed', 1]);
  expect(authority.grants.slice(-2)).toEqual(['refresh_token', 'refresh_token']);

  const data = join(system.folder, '.countersign');
  const files = readdirSync(data, { recursive: true }).filter((name) => statSync(join(data, name)).isFile());
  const [logins, others] = [true, false].map((is) =>
    files.filter((name) => name.startsWith('logins') === is),
  );
  expect(['logins', ...logins].map((name) => statSync(join(data, name)).mode & 0o77)).toEqual(
    Array(6).fill(0),
  );
  const places = [
    JSON.stringify([ended, loggedIn]),
    system.logs(),
    ...others.map((name) => readFileSync(join(data, name))),
  ];
  expect(JSON.stringify(ended.result)).toContain('[redacted]');
  expect(namesFound({ ...authority.secrets }, places)).toEqual([]);
});

test('processes that refresh at once spend the refresh token once, even after one died with the lock', async () => {
  const { authority, folder, start, logIn } = await shopWithLogin();
  await logIn('read');
  const processes = [await start(), await start(), await start()];
  const holding = `const lock = new (require('better-sqlite3'))(process.argv[1]);
    lock.exec('BEGIN IMMEDIATE'); console.log('locked'); setTimeout(() => lock, 60_000);`;
  const holder = spawn(process.execPath, ['-e', holding, join(folder, 'logins/shop.read.json.lock')], {
    cwd: ROOT,
  });
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, 'data');
  writeFileSync(join(folder, 'logins/shop.read.json.new'), '{"half');

  for (const round of [1, 2]) {
    authority.revokeTokens();
    const preparing = Promise.all(processes.map(({ prepare }) => prepare()));
    holder.kill('SIGKILL');
    await preparing;
    expect(authority.grants).toEqual(['authorization_code', ...Array(round).fill('refresh_token')]);
  }
});

test('an outage keeps a login, one that has lapsed names its command, and a new one is taken up', async () => {
  const { shop, authority, logIn, prepare, write } = await shopWithLogin();
  await Promise.all([logIn('read'), logIn('write')]);
  const request = await prepare();
  const message = async () => (await write(request, { key: String(Math.random()) })).message ?? 'done';
  authority.revokeTokens();
  authority.isDown = true;
  await expect.poll(message).toContain('the token endpoint answered 503');
  authority.isDown = false;
  await expect.poll(message).toBe('done');

  await authority.endLogins();
  await expect.poll(message).toContain('lapsed. An operator must run `countersign login shop --for write`');
  expect(await write(request)).toMatchObject({ outcome: 'deferred' });
  await logIn('write');
  expect([await message(), shop.effects.length]).toEqual(['done', 2]);
});

test('a login is not sent to another address than it was made for', async () => {
  const { shop, start, logIn } = await shopWithLogin();
  await logIn('read');
  await expect((await start(`${shop.url}/other`)).prepare()).rejects.toThrow('has no login');
  expect(shop.refused).toBe(1);
});

test('a configured client logs in at its own redirect, and its secret is not stored', async () => {
  const redirect_uri = `http://127.0.0.1:${await findFreePort()}/back`;
  const client = { client_id: 'ours', client_secret: 'a secret: 100% +ours' };
  const clients = [
    { ...client, redirect_uris: [redirect_uri], grant_types: ['authorization_code', 'refresh_token'] },
  ];
  const { authority, folder, logIn, prepare } = await shopWithLogin(
    ({ url }) => ({ ...client, redirect_uri, issuer: url }),
    { clients, registers: false },
  );
  expect(await logIn('read')).toEqual({ canRefresh: true });
  authority.revokeTokens();
  await prepare();
  expect(authority.grants).toEqual(['authorization_code', 'refresh_token']);
  expect(readFileSync(join(folder, 'logins/shop.read.json'), 'utf8')).not.toContain(client.client_secret);
});

test('a login takes no return with another state or issuer, and says why it failed', async () => {
  const { shop, authority, logIn } = await shopWithLogin();
  const changing = (name) => async (url) => {
    const back = new URL(await browse(url));
    const changed = new URL(back);
    changed.searchParams.set(name, 'https://other.example');
    expect((await fetch(changed)).status).toBe(name === 'state' ? 400 : 200);
    if (name === 'state') await fetch(back);
  };
  await logIn('read', changing('state'));
  await expect(logIn('read', changing('iss'))).rejects.toThrow(/issuer/i);
  authority.refuses = true;
  await expect(logIn('read')).rejects.toThrow('The authorization server refused: access_denied');
  shop.metadata.resource = `${authority.url}/bank`;
  await expect(logIn('read')).rejects.toThrow('which is not its own address');
  expect(authority.grants).toEqual(['authorization_code']);
});

test('the command refuses a connection without a login, and a write login for a service that is no executor', async () => {
  const { folder } = await shopWithLogin();
  mkdirSync(join(folder, 'proposer/keys'), { recursive: true });
  for (const name of ['keyring.json', 'proposer.key']) writeFileSync(join(folder, 'proposer/keys', name), '');
  const refusal = async (...args) => (await runCommand(['login', ...args], { cwd: folder })).stderr;
  expect(await refusal('shp')).toContain('There is no connection "shp"');
  expect(await refusal('shop', '--for', 'write', '--data', 'proposer')).toContain(
    'Only the executor holds write',
  );
});

test('client credentials work with a real authorization server, by either way of authenticating', async () => {
  const clients = ['basic', 'post'].map((way) => ({
    client_id: way,
    client_secret: `a secret: 100% +${way}`,
    token_endpoint_auth_method: `client_secret_${way}`,
    grant_types: ['client_credentials'],
    response_types: [],
  }));
  const { shop, authority } = await protectedShop({ clients });
  const [read, write] = clients.map(({ client_id, client_secret }) => ({
    oauth: { token_url: `${authority.url}/token`, client_id, client_secret, scopes: ['orders'] },
  }));
  expect(await (await open('mcp', { url: shop.url, read, write })).change()).toMatchObject({
    outcome: 'done',
  });
});

test('a server that writes null for what it does not set, and gives short codes, is imported whole', async () => {
  const registered = { client_id: 'c', client_secret: null, scope: null };
  const { url } = await serve((request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, url);
    const location = `${query.get('redirect_uri')}?code=o&state=${query.get('state')}`;
    if (pathname === '/authorize') return answer(response, 302, {}, { location });
    if (pathname === '/register') return answer(response, 201, { ...registered, redirect_uris: [] });
    if (pathname === '/token') return answer(response, 200, { access_token: 'the-access-token' });
    answer(response, 200, {
      issuer: url,
      authorization_endpoint: `${url}/authorize`,
      token_endpoint: `${url}/token`,
      registration_endpoint: `${url}/register`,
      response_types_supported: ['code'],
      scopes_supported: null,
    });
  });
  const shop = await target((token) => token === 'the-access-token');
  shop.metadata = { resource: `${shop.url}/mcp`, authorization_servers: [url], resource_name: null };
  const run = () => runPasting(['import', 'mcp', '--url', `${shop.url}/mcp`, '--login']);
  expect(await run()).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('tool: look') });
  registered.client_id = null;
  expect((await run()).stderr).toContain("The authorization server's reply cannot be used. client_id: ");
  expect((await runCommand(['import', 'mcp', '--url', `${shop.url}/mcp`])).stderr).not.toMatch(/401.*401/);
});
