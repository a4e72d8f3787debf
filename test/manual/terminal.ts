import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { PROGRAM } from '../support/program.ts';

/** A reader's shell in an empty folder, with the built program on its PATH as `countersign`. */
export function openTerminal() {
  const root = mkdtempSync(join(tmpdir(), 'countersign-manual-'));
  const [bin, home] = [join(root, 'bin'), join(root, 'home')];
  for (const folder of [bin, home]) mkdirSync(folder);
  symlinkSync(PROGRAM, join(bin, 'countersign'));
  const PATH = [bin, dirname(process.execPath), process.env.PATH].join(delimiter);
  const shell = spawn('bash', { cwd: home, env: { PATH }, stdio: ['pipe', 'pipe', 'inherit'] });
  shell.stdout.setEncoding('utf8');
  const printed = shell.stdout[Symbol.asyncIterator]();

  /** Gives all that a command printed. Its variables and its folder carry over to the next command. */
  async function run(command, typed = '') {
    const end = randomUUID();
    shell.stdin.write(`{ ${command}\n} 2>&1 <<< '${typed}'; printf ${end}\n`);
    let output = '';
    while (!output.endsWith(end)) {
      const { value, done } = await printed.next();
      if (done) throw new Error(`The shell ended at: ${command}\n${output}`);
      output += value;
    }
    return output.slice(0, -end.length);
  }

  return {
    run,
    folder: async () => (await run('pwd')).trim(),
    async close() {
      shell.stdin.end();
      if (shell.exitCode === null) await once(shell, 'exit');
      rmSync(root, { recursive: true });
    },
  };
}
