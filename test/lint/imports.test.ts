import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ROOT } from '../support/program.ts';

const SETTINGS = 'package.json oxlint.config.js scripts/lint-imports.js tsconfig.json tsconfig.base.json';

// Each case adds its files to one project, which is linted once.
const cwd = mkdtempSync(join(tmpdir(), 'countersign-lint-'));
const files = new Map([['schemas/event.json', '{}']]);
let diagnostics;

beforeAll(() => {
  for (const path of SETTINGS.split(' ')) cpSync(join(ROOT, path), join(cwd, path));
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
  for (const [path, code] of files) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), code);
  }
  const args = ['--config', 'oxlint.config.js', '--format', 'json', 'packages', 'services'];
  const { stdout, status } = spawnSync(join(ROOT, 'node_modules/.bin/oxlint'), args, {
    cwd,
    encoding: 'utf8',
  });
  expect(status).toBe(1);
  ({ diagnostics } = JSON.parse(stdout));
});
afterAll(() => rmSync(cwd, { recursive: true }));

const rulesBrokenBy = (path) =>
  diagnostics.filter(({ filename }) => filename === path).map(({ code }) => code);

function testFile(title, workspace, code, brokenRules) {
  const path = `${workspace}/src/example-${files.size}.ts`;
  files.set(path, code);
  test(title, () => expect(rulesBrokenBy(path)).toEqual(brokenRules));
}
const allows = (workspace, code) => testFile(`${workspace} may have: ${code}`, workspace, code, []);
const refuses = (workspace, code, rule) =>
  testFile(`${workspace} may not have: ${code}`, workspace, code, [rule]);

describe('the layers of packages', () => {
  allows('packages/log', "export * from '@countersign/store';");
  allows('services/policy', "export * from '@countersign/config';");
  allows('packages/host', "await import('@countersign/policy');");
  allows('packages/cli', "import '@countersign/host/system';");
  allows('packages/cli', "export type { StopView } from '@countersign/approval';");
  allows('packages/client', "import '@countersign/core';");
  allows('packages/client', "export type { Log } from '@countersign/log';");

  for (const [workspace, code] of [
    ['packages/core', "import '@countersign/process';"],
    ['packages/store', "export * from '@countersign/log';"],
    ['packages/store', "export type { Log } from '@countersign/log';"],
    ['packages/store', "export type Log = import('@countersign/log').Log;"],
    ['packages/store', "await import('@countersign/log');"],
    ['packages/store', "import '@countersign/core-extras';"],
    ['packages/http', "import '@countersign/approval';"],
    ['services/console', "import type { StopView } from '@countersign/approval'; export type A = StopView;"],
    ['packages/cli', "await import('@countersign/approval');"],
    ['packages/client', "import '@countersign/log';"],
    ['packages/unlisted', "import '@countersign/core';"],
  ])
    refuses(workspace, code, 'imports(layers)');
});

describe('the graph of files', () => {
  files.set('packages/log/src/a.ts', "import { b } from './b.ts'; export type A = typeof b;");
  files.set(
    'packages/log/src/b.ts',
    "import type { A } from './a.ts'; export const b = 1; export type B = A;",
  );
  test('two files may not import each other, even when one imports only a type', () => {
    expect(rulesBrokenBy('packages/log/src/a.ts')).toEqual(['import(no-cycle)']);
  });

  files.set('packages/store/src/c.ts', 'export {};');
  allows('packages/store', "import './c.ts'; import '../../../schemas/event.json';");
  refuses('packages/log', "import '../../store/src/c.ts';", 'imports(stay-in-package)');
});

describe('the core is pure', () => {
  allows('packages/core', "export { hash } from 'node:crypto';");
  refuses('packages/core', "export { readFile } from 'node:fs/promises';", 'eslint(no-restricted-imports)');
  refuses('packages/core', 'export const now = Date.now();', 'eslint(no-restricted-properties)');
  refuses('packages/core', 'export const lot = Math.random();', 'eslint(no-restricted-properties)');
});

describe('the rules that need types', () => {
  refuses('packages/log', 'Promise.resolve();', 'typescript(no-floating-promises)');
  refuses('packages/log', "export const count: number = JSON.parse('');", 'typescript(no-unsafe-assignment)');
  refuses(
    'packages/log',
    "export function f(kind: 'a' | 'b') { switch (kind) { case 'a': return 1; default: return 2; } }",
    'typescript(switch-exhaustiveness-check)',
  );
});
