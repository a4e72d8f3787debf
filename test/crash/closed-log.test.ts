import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';

const urlOf = (path) => JSON.stringify(new URL(path, import.meta.url));

/** The last line is still waiting its turn at the exit, as when a server logs while it shuts down. */
const LOG_AND_EXIT = `
  (await import('node:module')).register(${urlOf('../support/typescript-hooks.js')});
  const logger = (await import(${urlOf('../../packages/process/src/logger.ts')})).createLogger('info');
  logger.info('first');
  logger.info('last');
  process.exit(0);`;

function logAndExit() {
  const child = spawn(process.execPath, ['--input-type=module', '--eval', LOG_AND_EXIT]);
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

test('a process whose log nobody reads any more can still exit', async () => {
  const child = logAndExit();
  child.stderr.destroy();
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test('a line that is logged just before the exit is written', async () => {
  expect(await text(logAndExit().stderr)).toContain('"msg":"last"');
});
