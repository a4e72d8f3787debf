import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { ESLint } from 'eslint';
import typescript from 'typescript-eslint';
import { describe, expect, onTestFinished, test } from 'vitest';

const ROOT = join(import.meta.dirname, '../..');

describe('the layers of packages', () => {
  // The linted files exist in no TypeScript project, and these rules need no types.
  const eslint = new ESLint({ cwd: ROOT, overrideConfig: typescript.configs.disableTypeChecked });

  async function brokenRules(workspace, code) {
    const [{ messages }] = await eslint.lintText(code, { filePath: `${workspace}/src/example.ts` });
    return messages.map(({ ruleId }) => ruleId);
  }

  test.each([
    ['packages/log', "export * from '@countersign/store';"],
    ['services/policy', "export * from '@countersign/config';"],
    ['packages/host', "await import('@countersign/policy');"],
    ['packages/cli', "import '@countersign/host/system';"],
    ['packages/cli', "export type { StopView } from '@countersign/approval';"],
    ['packages/client', "import '@countersign/core';"],
    ['packages/client', "export type { Log } from '@countersign/log';"],
  ])('%s may have: %s', async (workspace, code) => {
    expect(await brokenRules(workspace, code)).toEqual([]);
  });

  test.each([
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
  ])('%s may not have: %s', async (workspace, code) => {
    expect(await brokenRules(workspace, code)).toEqual(['no-restricted-syntax']);
  });
});

describe('the graph of files', () => {
  function cruise(files) {
    const cwd = mkdtempSync(join(tmpdir(), 'countersign-lint-'));
    onTestFinished(() => rmSync(cwd, { recursive: true }));
    for (const [path, code] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), code);
    }
    const args = ['--config', join(ROOT, '.dependency-cruiser.js'), '.'];
    return spawnSync(join(ROOT, 'node_modules/.bin/depcruise'), args, { cwd, encoding: 'utf8' });
  }

  test('two files may not import each other, even when one imports only a type', () => {
    const { status, stdout } = cruise({
      'packages/log/src/a.ts': "import { b } from './b.ts'; export type A = typeof b;",
      'packages/log/src/b.ts': "import type { A } from './a.ts'; export const b = 1; export type B = A;",
    });
    expect(stdout).toContain('no-circular-imports: packages/log/src/a.ts');
    expect(status).toBe(1);
  });

  test('a relative import may reach its own package and the schemas, but no other package', () => {
    const { status, stdout } = cruise({
      'packages/log/src/a.ts': "import '../../store/src/c.ts';",
      'packages/log/src/keys/b.ts': "import '../a.ts'; import '../../../../schemas/event.json';",
      'packages/store/src/c.ts': '',
      'schemas/event.json': '{}',
    });
    expect(stdout).toContain('no-relative-import-out-of-a-package: packages/log/src/a.ts');
    expect(status).toBe(1);
  });
});
