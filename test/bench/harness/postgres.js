import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { eventually } from './http.js';
import { HOST } from './settings.js';

const outputOf = async (file, ...args) => (await promisify(execFile)(file, args)).stdout.trim();

/** With PostgreSQL's defaults, so every commit is flushed. Returns a function that runs SQL and gives what psql prints. */
export async function startPostgres({ folder, ports, run, postgresSettings = [] }) {
  const programs = process.env.PG_BIN ?? (await outputOf('pg_config', '--bindir'));
  const data = join(folder, 'postgres');
  mkdirSync(data);
  const owner = {};
  // PostgreSQL refuses to run as root.
  if (process.getuid() === 0) {
    owner.uid = Number(await outputOf('id', '-u', 'postgres'));
    owner.gid = Number(await outputOf('id', '-g', 'postgres'));
    chownSync(data, owner.uid, owner.gid);
  }
  await once(
    run(join(programs, 'initdb'), ['-D', data, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8'], owner),
    'exit',
  );
  const settings = ['--fsync=on', '--synchronous-commit=on', '--unix-socket-directories='];
  run(
    join(programs, 'postgres'),
    ['-D', data, '-h', HOST, '-p', ports.postgres, ...settings, ...postgresSettings],
    {
      ...owner,
      endSignal: 'SIGINT',
    },
  );
  await eventually(() =>
    outputOf(join(programs, 'pg_isready'), '-h', HOST, '-p', ports.postgres, '-U', 'postgres'),
  );
  return (sql) =>
    outputOf(join(programs, 'psql'), '-XAt', '-h', HOST, '-p', ports.postgres, '-U', 'postgres', '-c', sql);
}
