import { Readable } from 'node:stream';
import { createProgram, explain } from '../../packages/cli/src/program.ts';
import { PROGRAM, run } from './program.ts';

/** These keep running, or handle signals and end their process. */
const NEEDS_A_PROCESS = ['serve', 'demo', 'mcp'];
const SIGNALS = ['SIGINT', 'SIGTERM'];

let lastCommand = Promise.resolve();

/**
 * As `run`, but in this process, which costs a hundredth as much. Commands take turns, because each takes over the
 * process's variables, folder and streams. So use `run` for one that waits for another, and to test the process itself.
 */
export function runCommand(args, options = {}) {
  if (NEEDS_A_PROCESS.includes(args[0])) return run(args, options);
  const running = lastCommand.then(() => runAlone(args, options));
  lastCommand = running.catch(() => undefined);
  return running;
}

async function runAlone(args, { cwd = process.cwd(), env = {}, input = '' }) {
  const output = { stdout: '', stderr: '' };
  const capture = (name) => ({ isTTY: false, write: (text) => ((output[name] += text), true) });
  const [ownFolder, ownListeners] = [process.cwd(), SIGNALS.flatMap((signal) => process.listeners(signal))];
  const given = Object.entries({ PATH: process.env.PATH, ...env }).filter(([, value]) => value !== undefined);
  const restores = [
    replace(process, {
      argv: [process.execPath, PROGRAM, ...args],
      env: Object.fromEntries(given),
      stdin: Readable.from([Buffer.from(input)], { objectMode: false }),
    }),
    replace(process.stdout, capture('stdout')),
    replace(process.stderr, capture('stderr')),
  ];
  try {
    process.chdir(cwd);
    const exitCode = await exitCodeOf(args);
    return { ...output, exitCode };
  } finally {
    process.exitCode = undefined;
    process.chdir(ownFolder);
    for (const restore of restores) restore();
    for (const signal of SIGNALS)
      for (const listener of process.listeners(signal))
        if (!ownListeners.includes(listener)) process.off(signal, listener);
  }
}

async function exitCodeOf(args) {
  const keepFromExiting = (command) => command.exitOverride().commands.forEach(keepFromExiting);
  const program = createProgram();
  keepFromExiting(program);
  try {
    await program.parseAsync(args, { from: 'user' });
    return process.exitCode ?? 0;
  } catch (error) {
    // Commander has already printed its own errors, and the help.
    if (String(error.code).startsWith('commander.')) return error.exitCode;
    if (explain(error) === undefined) throw error;
    process.stderr.write(explain(error));
    return 1;
  }
}

/** Returns the function that puts the old properties back. */
function replace(object, values) {
  const before = Object.keys(values).map((key) => [key, Object.getOwnPropertyDescriptor(object, key)]);
  for (const [key, value] of Object.entries(values))
    Object.defineProperty(object, key, { value, configurable: true, writable: true });
  return () => {
    for (const [key, descriptor] of before) {
      if (descriptor) Object.defineProperty(object, key, descriptor);
      else delete object[key];
    }
  };
}
