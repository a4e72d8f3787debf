import { execFile, execFileSync, spawn } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import {
  appendFileSync,
  chownSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { rename } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import pg from 'pg';
import { findFreePort } from '../../infra/kafka/broker.js';

export const ADMIN = { user: 'admin', password: 'admin-password' };
const CACHE = join(import.meta.dirname, '../../node_modules/.cache/empty-postgres');
const START_TIMEOUT_MS = 60_000;
const SETTINGS = { fsync: 'off', unix_socket_directories: '', shared_buffers: '16MB', max_connections: 200 };

function findPrograms() {
  try {
    const folder = execFileSync('pg_config', ['--bindir'], { encoding: 'utf8' }).trim();
    return existsSync(join(folder, 'initdb')) ? folder : undefined;
  } catch {
    return undefined;
  }
}

const programs = findPrograms();
export const hasPostgres = programs !== undefined;

/** A folder, and the options to run a server in it. Neither PostgreSQL nor PgBouncer will run as root. */
export function serverFolder() {
  const cwd = mkdtempSync(join(tmpdir(), 'countersign-postgres-'));
  const idOf = (flag) => Number(execFileSync('id', [flag, 'postgres'], { encoding: 'utf8' }));
  const account = process.getuid() === 0 ? { uid: idOf('-u'), gid: idOf('-g') } : {};
  const own = (path) => account.uid && chownSync(path, account.uid, account.gid);
  own(cwd);
  return {
    options: {
      ...account,
      cwd,
      env: { PATH: process.env.PATH, PGUSER: ADMIN.user, PGPASSWORD: ADMIN.password },
    },
    write(name, content) {
      writeFileSync(join(cwd, name), content, { mode: 0o600 });
      own(join(cwd, name));
      return join(cwd, name);
    },
    remove: () => rmSync(cwd, { recursive: true, force: true }),
  };
}

export async function whenUp(attempt) {
  for (const deadlineMs = Date.now() + START_TIMEOUT_MS; ; await sleep(25)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadlineMs) throw error;
    }
  }
}

/** Runs the server whose files `makeData` puts in the folder `data`. */
async function launch(makeData, { host = '127.0.0.1', port, settings = {}, files = {} }) {
  const folder = serverFolder();
  const tool = (name, ...args) => promisify(execFile)(join(programs, name), args, folder.options);
  await makeData(tool, folder);
  for (const [name, content] of Object.entries(files)) folder.write(`data/${name}`, content);
  port ??= await findFreePort(0, host);
  const flags = Object.entries({ ...SETTINGS, ...settings }).flatMap(([name, value]) => [
    '-c',
    `${name}=${value}`,
  ]);
  let child, exited, admin;
  const kill = () => child.kill('SIGQUIT');

  async function connect(options = {}) {
    const client = new pg.Client({ ...ADMIN, host, port, database: 'postgres', ssl: false, ...options });
    await client.on('error', () => undefined).connect();
    return client;
  }
  async function end(signal) {
    child.kill(signal);
    await exited;
  }
  const server = {
    host,
    port,
    url: `postgres://${host}:${port}/postgres`,
    connect,
    /** Runs one of PostgreSQL's client programs as the superuser, in the server's folder. */
    client: (name, ...args) => tool(name, '-h', host, '-p', `${port}`, ...args),
    sql: async (text, values?) => (await admin.query(text, values)).rows,
    async start() {
      const args = ['-D', 'data', '-h', host, '-p', `${port}`, ...flags];
      child = spawn(join(programs, 'postgres'), args, { ...folder.options, stdio: 'ignore' });
      process.once('exit', kill);
      exited = once(child, 'exit').finally(() => process.off('exit', kill));
      admin = await whenUp(connect);
    },
    /** Every process ends at once, with no checkpoint. `start` then recovers from the write-ahead log. */
    crash: () => end('SIGQUIT'),
    async set(name, value) {
      await server.sql(`ALTER SYSTEM SET ${name} = '${value}'`);
      await server.sql('SELECT pg_reload_conf()');
      await whenUp(async () => {
        const [{ now }] = await server.sql('SELECT current_setting($1) AS now', [name]);
        if (now !== value) throw new Error(`${name} is still ${now}.`);
      });
    },
    /** A streaming copy of this server. It is synchronous once `synchronous_standby_names` says so here. */
    async startStandby(options = {}) {
      const source = ['-h', host, '-p', `${port}`];
      const copy = (tool) => tool('pg_basebackup', ...source, ...'-D data -R -c fast --no-sync'.split(' '));
      const standby = await launch(copy, { host, settings, ...options });
      await whenUp(async () => {
        if ((await server.sql("SELECT FROM pg_stat_replication WHERE state = 'streaming'")).length === 0)
          throw new Error('The standby does not stream.');
      });
      return standby;
    },
    /** The roles of the manual's set-up. Only `owner` may make tables. */
    createRoles: () =>
      server.sql(`
        CREATE ROLE owner LOGIN PASSWORD 'owner-password';
        CREATE ROLE service LOGIN PASSWORD 'service-password';
        GRANT CREATE ON DATABASE postgres TO owner`),
    promote: () => server.sql('SELECT pg_promote()'),
    async stop() {
      await end('SIGQUIT');
      folder.remove();
    },
  };
  await server.start().catch((error) => server.stop().then(() => Promise.reject(error)));
  return server;
}

const SETUP = `-D data -U ${ADMIN.user} --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync`;
const copyFolder = (from, to) => promisify(execFile)('cp', ['-a', from, to]);

/** `initdb` costs seven times as much as a copy of what it made, so its first result is kept. */
async function makeEmptyData(tool, folder) {
  const data = join(folder.options.cwd, 'data');
  const key = [programs, SETUP, ADMIN.password, process.getuid(), folder.options.uid].join();
  const kept = join(CACHE, createHash('sha256').update(key).digest('hex').slice(0, 16));
  if (existsSync(kept)) return copyFolder(kept, data);

  folder.write('password', ADMIN.password);
  await tool('initdb', ...SETUP.split(' '));
  mkdirSync(CACHE, { recursive: true });
  const part = `${kept}.${randomUUID()}`;
  await copyFolder(data, part);
  // Another worker may have been quicker.
  return rename(part, kept).catch(() => rmSync(part, { recursive: true }));
}

/** A new PostgreSQL, on loopback unless `host` says otherwise. `files` go into its data folder. */
export function startPostgres(options = {}) {
  return launch(async (tool, folder) => {
    await makeEmptyData(tool, folder);
    const rules = ['all', 'replication'].map((database) => `host ${database} all samenet scram-sha-256\n`);
    appendFileSync(join(folder.options.cwd, 'data/pg_hba.conf'), rules.join(''));
  }, options);
}
