import { killGroup, spawnGroup } from '../process-group.ts';
import { pauseUntilFree, type ReplyRoom } from '../reply-room.ts';
import { maxValuesWithin } from '../size.ts';
import type { Program } from './program.ts';

export interface ProgramExit {
  /** Null if it was killed. */
  readonly exitCode: number | null;
  readonly cutShort?: 'ran out of time' | 'printed too much';
  readonly stdout: Buffer;
  readonly stderr: Buffer;
  /** How many values its output may hold, if that is read as JSON. */
  readonly maxValues: number;
}

interface Limits {
  readonly signals: readonly AbortSignal[];
  readonly timeoutMs: number;
  readonly maxOutputBytes: number;
  readonly room: ReplyRoom | undefined;
}

/** What is started, with the environment's values filled in. */
export interface Launch {
  readonly program: Program;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
  readonly stdin: string | undefined;
}

/** Runs the program in a process group that ends with it. Rejects only if it was never started. */
export function run(
  { program, args, cwd, env, stdin }: Launch,
  { signals, timeoutMs, maxOutputBytes, room }: Limits,
): Promise<ProgramExit> {
  return new Promise((resolve, reject) => {
    for (const signal of signals) signal.throwIfAborted();
    // Runs the very file that was hashed. `argv0` keeps the configured name, by which some programs choose what to
    // do.
    const child = spawnGroup(program.real_path, args, { argv0: program.path, cwd, env });
    child.on('error', reject);
    if (child.pid === undefined) return;

    const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
    let printedBytes = 0;
    let cutShort: ProgramExit['cutShort'];
    const onTimeout = (): void => {
      cutShort ??= 'ran out of time';
      killGroup(child);
    };
    const timer = setTimeout(onTimeout, timeoutMs);
    for (const signal of signals) signal.addEventListener('abort', onTimeout);

    for (const name of ['stdout', 'stderr'] as const) {
      child[name].on('data', (chunk: Buffer) => {
        printedBytes += chunk.length;
        if (printedBytes <= maxOutputBytes) {
          output[name].push(chunk);
          // What is left in the pipe of a program that has ended must be read, or it would never close.
          if (child.exitCode === null && child.signalCode === null)
            pauseUntilFree(child[name], room, printedBytes);
          return;
        }
        cutShort ??= 'printed too much';
        killGroup(child);
      });
    }
    // A program need not read its input.
    child.stdin.on('error', () => undefined).end(stdin);

    child.on('exit', () => clearTimeout(timer));
    child.on('close', (exitCode) => {
      clearTimeout(timer);
      for (const signal of signals) signal.removeEventListener('abort', onTimeout);
      resolve({
        exitCode,
        cutShort,
        stdout: Buffer.concat(output.stdout),
        stderr: Buffer.concat(output.stderr),
        maxValues: maxValuesWithin(maxOutputBytes),
      });
    });
  });
}
