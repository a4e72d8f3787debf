import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadScript, saveBytecode } from '../../scripts/bytecode.js';
import { ROOT, run } from '../support/program.ts';

function savedScript(text) {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-bytecode-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const script = join(folder, 'script.js');
  writeFileSync(script, text);
  saveBytecode(script);
  return {
    script,
    bytecode: join(
      folder,
      readdirSync(folder).find((name) => name !== 'script.js'),
    ),
  };
}

test('a new process accepts the bytecode of every chunk', async () => {
  const { script } = savedScript('');
  const check = `${script}.mjs`;
  writeFileSync(
    check,
    `import { loadScript } from ${JSON.stringify(join(ROOT, 'scripts/bytecode.js'))};
    console.log(process.argv.slice(2).filter((file) => loadScript(file).cachedDataRejected !== false));`,
  );
  const cwd = join(ROOT, 'dist/chunks');
  const chunks = readdirSync(cwd).filter((name) => name.endsWith('.js'));
  expect(chunks).toContain('run.js');
  expect(await run(chunks, { program: check, cwd })).toMatchObject({ stdout: '[]\n', exitCode: 0 });
});

test('an edited script runs as it now reads, even if it is as long as before', () => {
  const { script } = savedScript('1 + 1');
  writeFileSync(script, '1 + 2');
  expect(loadScript(script).runInThisContext()).toBe(3);
});

test.for([
  ['altered', (file) => writeFileSync(file, readFileSync(file).fill(7, 40, 48))],
  ['emptied', (file) => writeFileSync(file, '')],
  ['missing', (file) => rmSync(file)],
])('bytecode that is %s never reaches V8', ([, damage]) => {
  const { script, bytecode } = savedScript('1 + 1');
  damage(bytecode);
  const loaded = loadScript(script);
  expect(loaded.cachedDataRejected).toBeUndefined();
  expect(loaded.runInThisContext()).toBe(2);
});
