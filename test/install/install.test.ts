import { execFile, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { ROOT, run, startServing } from '../support/program.ts';

const TIMEOUT_MS = 600_000;
const CLIENT_BUILD = 'packages/client/dist';
const folder = mkdtempSync(join(tmpdir(), 'countersign-install-'));
const [source, prebuilds] = [join(folder, 'source'), join(folder, 'prebuilds')];

// pnpm's own settings would reach npm through the environment.
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(npm_|pnpm_|NODE_PATH|NODE_ENV)/.test(name)),
  ),
  npm_config_better_sqlite3_local_prebuilds: prebuilds,
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_update_notifier: 'false',
  // npm's work is mostly unpacking small files, which costs less with one thread and fewer collections.
  UV_THREADPOOL_SIZE: '1',
  NODE_OPTIONS: '--max-semi-space-size=64',
};
const exec = (cwd, file, ...args) => promisify(execFile)(file, args, { cwd, env });

/** Hands SQLite's installer the binary that this checkout uses, which saves compiling it for each install. */
async function offerPrebuiltSqlite() {
  const require = createRequire(import.meta.url);
  const manifest = require.resolve('better-sqlite3/package.json');
  const binary = join(dirname(manifest), 'build/Release/better_sqlite3.node');
  const { version } = require(manifest);
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  cpSync(binary, join(prebuilds, 'build/Release/better_sqlite3.node'));
  await exec(prebuilds, 'tar', '-czf', name, 'build');
}

/** Makes `source` a repository of the checkout as it is now, with its uncommitted changes. */
async function commitCopyOfCheckout() {
  const git = (...args) => exec(source, 'git', ...args);
  mkdirSync(source);
  await git('init');
  // npm clones it several times, and nothing crosses a network.
  const settings = {
    'core.compression': '0',
    'pack.window': '0',
    'user.name': 'test',
    'user.email': 'test@example.com',
  };
  for (const [name, value] of Object.entries(settings)) await git('config', name, value);
  await git('--work-tree', ROOT, 'add', '--all');
  await git('commit', '-qm', 'Copy');
  await git('reset', '--hard');
}

// Node is several times slower than `rm` at removing so many files.
afterAll(() => exec(ROOT, 'rm', '-rf', folder), TIMEOUT_MS);

async function install(cwd, what) {
  mkdirSync(cwd, { recursive: true });
  writeFileSync(join(cwd, 'package.json'), '{}');
  const { stderr } = await exec(cwd, 'npm', 'install', '--loglevel', 'warn', what);
  return { cwd, stderr };
}

async function expectWorking({ cwd, stderr }) {
  // npm ignores our lock file. That is why package.json holds light-my-request, which only Fastify uses, at
  // 6.6: later versions need a `cookie` that asks for Node 22.
  expect(stderr).not.toContain('EBADENGINE');
  const options = { cwd, program: join(cwd, 'node_modules', '.bin', 'countersign') };

  const demo = await startServing(['demo', '--port', '0'], options);
  onTestFinished(() => demo.stop());
  await expect.poll(() => demo.output.stdout.match(/ pending /g)).toHaveLength(3);
  expect(await fetch(`${demo.url}/inbox`).then((page) => page.text())).toContain('Countersign');

  await run(['init'], options);
  const server = await startServing(['serve', '--port', '0'], options);
  onTestFinished(() => server.stop());
  const token = (await run(['token', 'create', 'assistant'], options)).stdout;
  const remote = { ...options, env: { COUNTERSIGN_URL: server.url, COUNTERSIGN_TOKEN: token } };
  expect((await run(['propose', 'read_note', '--args', '{"path": "welcome.md"}'], remote)).stdout).toMatch(
    /Status +executed/,
  );
  const importClient = "console.log(typeof (await import('countersign/client')).Countersign)";
  expect((await exec(cwd, 'node', '--input-type=module', '-e', importClient)).stdout).toBe('function\n');
}

const hasGit = spawnSync('git', ['rev-parse'], { cwd: ROOT }).status === 0;

describe.skipIf(!hasGit)('outside the checkout (needs git)', () => {
  let packed;
  beforeAll(async () => {
    await offerPrebuiltSqlite();
    await commitCopyOfCheckout();
    // Packing the checkout itself would rebuild it under the other tests.
    symlinkSync(join(ROOT, 'node_modules'), join(source, 'node_modules'));
    // This spares the build its slowest step, which the install from git still makes.
    cpSync(join(ROOT, CLIENT_BUILD), join(source, CLIENT_BUILD), { recursive: true });
    await exec(source, 'npm', 'pack', '--pack-destination', folder);
    const tarball = readdirSync(folder).find((name) => name.endsWith('.tgz'));
    packed = await install(join(folder, 'packed'), join(folder, tarball));
  }, TIMEOUT_MS);

  test('installed from a packed tarball, demo and serve run', () => expectWorking(packed));

  test('installed from a git URL, demo and serve run', { timeout: TIMEOUT_MS }, async () => {
    // The libraries are the same either way, so this project begins with them. npm still builds in an empty clone.
    const cwd = join(folder, 'cloned');
    mkdirSync(cwd);
    await exec(cwd, 'cp', '-RPl', join(packed.cwd, 'node_modules'), '.');
    for (const name of ['.bin/countersign', 'countersign', '.package-lock.json'])
      rmSync(join(cwd, 'node_modules', name), { recursive: true });
    await expectWorking(await install(cwd, `git+${pathToFileURL(source).href}`));
  });
});
