import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

export const ROOT = join(import.meta.dirname, '..', '..');
export const PROGRAM = join(ROOT, 'dist', 'countersign.js');

/** A folder among the third-party data beside the checkout, or undefined where that is missing. */
export function thirdPartyData(name) {
  const path = join(ROOT, '..', 'shared', 'data', name);
  return existsSync(path) ? path : undefined;
}

/**
 * Children get only the variables that a test names, so that it can leave a credential out. `prefix` is a
 * command that becomes the program, and `stderr` may be an open file.
 */
function launch(args, { env = {}, cwd, program = PROGRAM, prefix = [], stderr = 'pipe' } = {}) {
  const [command, ...words] = [...prefix, process.execPath, program, ...args];
  const { PATH, NODE_COMPILE_CACHE } = process.env;
  const stdio = ['pipe', 'pipe', stderr];
  const child = spawn(command, words, { cwd, stdio, env: { PATH, NODE_COMPILE_CACHE, ...env } });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr?.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  return { child, output, closed: once(child, 'close') };
}

/** Runs the command line to its end. */
export async function run(args, { input = '', ...options } = {}) {
  const { child, output, closed } = launch(args, options);
  child.stdin.end(input);
  const [exitCode] = await closed;
  return { ...output, exitCode };
}

/** Runs a command that serves, and resolves once it has said where. */
export async function startServing(args, options) {
  const { child, output, closed } = launch(args, options);
  const killChild = () => child.kill('SIGKILL');
  process.once('exit', killChild);
  void closed.then(() => process.off('exit', killChild));
  const url = await new Promise((resolve, reject) => {
    child.stdout.on('data', () => {
      const [, found] = /listening on (http:\/\/[\w.:]+)/.exec(output.stdout) ?? [];
      if (found) resolve(found);
    });
    void closed.then(() => reject(new Error(`It exited before it listened:\n${output.stderr}`)));
  });
  return {
    url,
    output,
    signal: (name) => child.kill(name),
    async stop(signal = 'SIGTERM') {
      child.kill(signal);
      return (await closed)[0];
    },
  };
}
