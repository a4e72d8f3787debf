import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { hasPython, preparePython, PYTHON_ENV, PYTHON_NEEDED, PYTHON_PACKAGE } from '../../scripts/python.js';

/** This includes installing the requirements on a fresh machine. */
const TIMEOUT_MS = 900_000;

const FILES = readdirSync(join(PYTHON_PACKAGE, 'tests'), { recursive: true })
  .filter((path) => /(^|\/)test_\w+\.py$/.test(path))
  .map((path) => `tests/${path}`);

describe.skipIf(!hasPython)(`the Python client (needs ${PYTHON_NEEDED})`, () => {
  let folder, exitCode, output, reports;

  // One process runs them all, since it takes seconds to import the frameworks.
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'countersign-pytest-'));
    const log = join(folder, 'reports.jsonl');
    const args = ['-m', 'pytest', '-q', `--report-log=${log}`, `--basetemp=${join(folder, 'temp')}`];
    const pytest = spawn(await preparePython(), args, {
      cwd: PYTHON_PACKAGE,
      env: { ...process.env, ...PYTHON_ENV, NODE: process.execPath },
      stdio: ['ignore', 'pipe', 'inherit'],
      // An interrupt lets the fixtures stop their server.
      timeout: TIMEOUT_MS / 2,
      killSignal: 'SIGINT',
    });
    [output, [exitCode]] = await Promise.all([text(pytest.stdout), once(pytest, 'close')]);
    const lines = existsSync(log) ? readFileSync(log, 'utf8').split('\n').filter(Boolean) : [];
    reports = lines.map((line) => JSON.parse(line));
  }, TIMEOUT_MS);

  afterAll(() => rmSync(folder, { recursive: true, force: true }));

  test.for(FILES)('%s', (file, { skip }) => {
    const own = reports.filter(({ nodeid }) => nodeid?.split('::')[0] === file);
    const withOutcome = (wanted) => own.filter(({ outcome }) => outcome === wanted);
    expect(withOutcome('failed').map(({ nodeid }) => nodeid)).toEqual([]);
    const skipped = withOutcome('skipped').map(({ nodeid, longrepr }) => `${nodeid}: ${longrepr?.[2]}`);
    skip(skipped.length > 0, skipped.join('\n'));
    expect(own.filter(({ when }) => when === 'call')).not.toEqual([]);
  });

  test('pytest as a whole passes', () => {
    expect(exitCode, output).toBe(0);
  });
});
