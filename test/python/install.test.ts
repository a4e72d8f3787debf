import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { hasPython, preparePython, PYTHON_ENV, PYTHON_NEEDED, PYTHON_PACKAGE } from '../../scripts/python.js';
import { codeBlocksOf } from '../manual/pages.ts';
import { followPage } from '../manual/reader.ts';
import { ROOT } from '../support/program.ts';

const GUIDE = 'docs/guides/gate-a-python-agent.md';
const run = (program, args, { cwd, env } = {}) =>
  promisify(execFile)(program, args, { cwd, env: { ...process.env, ...PYTHON_ENV, ...env } });

describe.skipIf(!hasPython)(`installing the Python client (needs git and ${PYTHON_NEEDED})`, () => {
  let python, folder;
  beforeAll(async () => {
    python = await preparePython();
    folder = mkdtempSync(join(tmpdir(), 'countersign-pip-'));
  }, 900_000);
  afterAll(() => rmSync(folder, { recursive: true, force: true }));

  /** What the guide installs. The environment has its dependencies and its build tool already. */
  async function install(name, placeholder, value) {
    const lines = codeBlocksOf(GUIDE).flatMap(({ text }) => text.split('\n'));
    const [, source] = /^pip install "?([^" ]+)/.exec(lines.find((line) => line.includes(placeholder)));
    const target = join(folder, name);
    const options = ['-q', '--no-index', '--no-deps', '--no-build-isolation', '--target', target];
    await run(python, ['-m', 'pip', 'install', ...options, source.replace(placeholder, value)]);
    return target;
  }

  test('from a checkout, lets a reader follow the guide', async (context) => {
    const target = await install('from-checkout', 'PATH/TO/CHECKOUT', ROOT);
    await followPage(GUIDE, context, `export PYTHONPATH='${target}' PATH='${dirname(python)}':$PATH`);
  });

  test('from a git URL, gives its types, its extras and its command', async () => {
    const cwd = join(folder, 'repository');
    cpSync(PYTHON_PACKAGE, join(cwd, 'packages/client-python'), { recursive: true });
    const git = (...args) => run('git', args, { cwd, env: { GIT_CONFIG_GLOBAL: '/dev/null' } });
    await git('init');
    await git('add', '.');
    await git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-m', 'Test');
    const target = await install('from-git', 'REPOSITORY_URL', `file://${cwd}`);

    expect(existsSync(join(target, 'countersign/py.typed'))).toBe(true);
    const metadata = readFileSync(join(target, 'countersign-0.1.0.dist-info/METADATA'), 'utf8');
    expect(metadata.match(/(?<=^Provides-Extra: ).*/gm)).toEqual([
      'langgraph',
      'openai-agents',
      'pydantic-ai',
    ]);
    const { stdout } = await run(join(target, 'bin/countersign-python'), ['draft', 'typed_tools'], {
      cwd: join(cwd, 'packages/client-python/tests'),
      env: { PYTHONPATH: target },
    });
    expect(stdout).toContain('performed_by: agent');
  });
});
