import { join } from 'node:path';
import Database from 'better-sqlite3';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { runCommand } from '../support/command.ts';
import { deploy } from '../support/deployment.ts';
import { signIn } from './session.ts';

const CONFIG = `version: 1
agents: { bot: { actions: [], targets: [] } }
people: { kim@example.com: {}, lee: {}, Lee: {}, max: {}, brief: {} }
`;

let system;
beforeAll(async () => void (system = await deploy({ config: CONFIG, inProcess: true })));
afterAll(() => system?.close());

const revoke = (what) => system.local('token', 'revoke', what);

async function listed(name) {
  const { items } = JSON.parse((await system.local('token', 'list', '--json')).stdout);
  return items.filter((item) => item.name === name);
}
const statesOf = async (name) => (await listed(name)).map(({ state }) => state);

async function session(name) {
  const { cookieName, token } = await signIn(system, name);
  const headers = { cookie: `${cookieName}=${token}` };
  return { headers, read: async () => (await fetch(`${system.url}/v1/stops`, { headers })).status };
}

test('`token list` shows sign-ins, and `token revoke` takes the id of one, or the address in capitals', async () => {
  const name = 'kim@example.com';
  const sessions = [await session(name), await session(name)];
  const reads = () => Promise.all(sessions.map(({ read }) => read()));
  const [first, second] = await listed(name);
  expect(first).toMatchObject({ kind: 'sign-in', state: 'active' });
  expect(Date.parse(first.expiresAt) - Date.parse(first.issuedAt)).toBeCloseTo(8 * 3_600_000, -5);

  expect((await revoke(first.id)).stdout).toBe(`Revoked ${first.id}.\n`);
  expect(await statesOf(name)).toEqual(['revoked', 'active']);
  expect(await reads()).toEqual([401, 200]);
  expect((await revoke('Kim@Example.com')).stdout).toContain(second.id);
  expect(await reads()).toEqual([401, 401]);
  expect(await system.verify()).toMatchObject({ ok: true });
});

test('of two people whose names differ in case, only the one named is revoked', async () => {
  const [lower, upper] = [await session('lee'), await session('Lee')];
  await revoke('Lee');
  expect([await lower.read(), await upper.read()]).toEqual([200, 401]);
});

test('`token revoke` refuses an id that never existed, and takes that of a real handoff', async () => {
  for (const id of ['session_0123456789ab', 'handoff_0123456789ab'])
    expect(await revoke(id)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('nothing was revoked'),
    });
  const [bot] = await system.as('bot');
  const { id, token } = await bot.post('/v1/handoffs', { ttl: '1h' });
  expect(await revoke(id)).toMatchObject({ exitCode: 0 });
  expect(await system.withToken(token).get('/v1/actions')).toMatchObject({ http: 401 });
});

test('signing out twice is no failure, but another site cannot sign anyone out', async () => {
  const { headers, read } = await session('max');
  const [, csrf] = /data-csrf="(\w+)"/.exec(await (await fetch(`${system.url}/inbox`, { headers })).text());
  const signOut = async (more?) =>
    (await system.withToken().post('/inbox/sign-out', {}, { ...headers, ...more })).http;
  expect([await signOut(), await read()]).toEqual([403, 200]);
  expect([await signOut({ 'x-csrf-token': csrf }), await read()]).toEqual([200, 401]);
  expect(await signOut({ 'x-csrf-token': csrf })).toBe(200);
  expect(await statesOf('max')).toEqual(['ended']);
});

test('a sign-in whose time has run out is not listed', async ({ onTestFinished }) => {
  onTestFinished(() => system.reset());
  await system.reconfigure(`${CONFIG}sign_in: { session: 1ms }`);
  await session('brief');
  await expect.poll(() => listed('brief')).toEqual([]);
});

test.each([
  [{ COUNTERSIGN_PUBLIC_URL: 'https://inbox.example.com' }, 'https://inbox.example.com'],
  [{ COUNTERSIGN_PORT: '9000' }, 'http://127.0.0.1:9000'],
])('with %j, `sign-in` links to where `serve` puts the inbox', async (env, origin) => {
  const { stdout } = await runCommand(['sign-in', 'max'], { cwd: system.folder, env });
  expect(new URL(stdout).origin).toBe(origin);
});

test('damage to the list of people who signed in stops no sign-in, and hides no token', async ({
  onTestFinished,
}) => {
  const damaged = await deploy({ config: CONFIG, inProcess: true });
  onTestFinished(() => damaged.close());
  await damaged.as('bot');
  new Database(join(damaged.folder, '.countersign', 'log.db'))
    .exec("INSERT INTO events (stream, revision, event) VALUES ('signed-in-people', 0, 'not JSON')")
    .close();
  const { token } = await signIn(damaged, 'max');
  expect(await damaged.withToken(token).get('/v1/stops')).toMatchObject({ http: 200 });
  expect(await damaged.local('token', 'list')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('bot'),
    stderr: expect.stringContaining('signed-in-people'),
  });
});
