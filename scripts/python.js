// Keeps the environment in which the Python client is tested. It is cached outside the repository.
// `node scripts/python.js` makes it, and `node scripts/python.js MODULE ARGS…` runs a tool in it, in the client's folder.
import { execFile, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CACHE } from './cache-folder.js';

export const PYTHON_PACKAGE = join(import.meta.dirname, '../packages/client-python');
/** The client runs on 3.10, but the frameworks that it is tested with do not. */
export const PYTHON_NEEDED = 'python3, 3.11 or later, with venv';

const REQUIREMENTS = join(PYTHON_PACKAGE, 'tests/requirements.txt');
const IDENTIFY =
  'import ensurepip, sys; assert sys.version_info >= (3, 11); print(sys.base_prefix, sys.version)';

const run = promisify(execFile);
const identity = spawnSync('python3', ['-c', IDENTIFY], { encoding: 'utf8' });

export const hasPython = identity.status === 0;

/** Without compiled files, each import of the frameworks would take many seconds. */
export const PYTHON_ENV = {
  PYTHONDONTWRITEBYTECODE: '',
  MYPY_CACHE_DIR: join(CACHE, 'mypy'),
  RUFF_NO_CACHE: 'true',
};

/** Gives the path of the environment's `python`, after making the environment if need be. */
export async function preparePython() {
  if (!hasPython) throw new Error(`This needs ${PYTHON_NEEDED}.`);
  const hash = createHash('sha256').update(identity.stdout).update(readFileSync(REQUIREMENTS)).digest('hex');
  const folder = join(CACHE, `python-${hash.slice(0, 16)}`);
  const python = join(folder, 'bin/python');
  if (existsSync(python)) return python;
  mkdirSync(CACHE, { recursive: true });
  // It gets its name only when it is whole. That breaks its scripts, so tools are run with `python -m`.
  const draft = mkdtempSync(`${folder}.part-`);
  try {
    await run('python3', ['-m', 'venv', draft]);
    await run(join(draft, 'bin/python'), [
      '-m',
      'pip',
      'install',
      '-q',
      '--no-compile',
      '--no-deps',
      '-r',
      REQUIREMENTS,
    ]);
    renameSync(draft, folder);
  } catch (error) {
    // Another run may have finished first.
    if (!existsSync(python)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return python;
}

if (process.argv[1] === import.meta.filename) {
  const [python, tool] = [await preparePython(), process.argv.slice(2)];
  const env = { ...process.env, ...PYTHON_ENV };
  if (tool.length > 0)
    process.exitCode =
      spawnSync(python, ['-m', ...tool], { cwd: PYTHON_PACKAGE, env, stdio: 'inherit' }).status ?? 1;
}
