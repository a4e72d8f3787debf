import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { onTestFinished, vi } from 'vitest';

const ADMIN = { user: 'admin', password: 'admin-password' };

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

/** PostgreSQL refuses to run as root. */
function account() {
  if (process.getuid() !== 0) return {};
  const idOf = (flag) => Number(execFileSync('id', [flag, 'postgres'], { encoding: 'utf8' }));
  return { uid: idOf('-u'), gid: idOf('-g') };
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A new PostgreSQL on loopback. `sql` and `session` act as its superuser. */
export async function startPostgres() {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-postgres-'));
  const options = { ...account(), cwd: folder };
  if (options.uid !== undefined) chownSync(folder, options.uid, options.gid);
  writeFileSync(join(folder, 'password'), ADMIN.password, { mode: 0o644 });
  const setup = `-D data -U ${ADMIN.user} --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync`;
  await promisify(execFile)(join(programs, 'initdb'), setup.split(' '), options);

  const port = await freePort();
  const flags = `-D data -h 127.0.0.1 -p ${port} -F -c unix_socket_directories= -c shared_buffers=16MB`;
  const server = spawn(join(programs, 'postgres'), flags.split(' '), { ...options, stdio: 'ignore' });
  const exited = once(server, 'exit');

  async function connect() {
    const client = new pg.Client({ ...ADMIN, host: '127.0.0.1', port, database: 'postgres', ssl: false });
    await client.on('error', () => undefined).connect();
    return client;
  }
  async function stop() {
    server.kill('SIGINT');
    await exited;
    rmSync(folder, { recursive: true, force: true });
  }
  const admin = await vi.waitFor(connect, { timeout: 60_000 }).catch(async (error) => {
    await stop();
    throw error;
  });
  return {
    port,
    url: `postgres://127.0.0.1:${port}/postgres`,
    sql: async (text, values) => (await admin.query(text, values)).rows,
    /** It ends with its test, so that a failed test leaves no lock behind. */
    async session() {
      const client = await connect();
      onTestFinished(() => client.end());
      return client;
    },
    stop: () => admin.end().then(stop),
  };
}
