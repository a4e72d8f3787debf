import { spawn } from 'node:child_process';
import type { CommandRequest } from './request.ts';

/** How long the program's own children may hold its output open after it has exited. */
const DRAIN_MS = 1000;

export interface Ending {
  /** Null if it was killed. */
  readonly exitCode: number | null;
  readonly cutShort?: 'ran out of time' | 'printed too much';
  readonly stdout: Buffer;
  readonly stderr: Buffer;
}

export interface Limits {
  readonly signals: readonly AbortSignal[];
  readonly timeoutMs: number;
  readonly maxOutputBytes: number;
}

function killGroup(pid: number): void {
  try {
    process.kill(-pid, 'SIGKILL');
  } catch {
    // Every process in the group has already ended.
  }
}

/** Runs the program in a process group that ends with it. Rejects only if it was never started. */
export function run(
  { program, args, cwd, stdin }: CommandRequest,
  env: Readonly<Record<string, string>>,
  { signals, timeoutMs, maxOutputBytes }: Limits,
): Promise<Ending> {
  return new Promise((resolve, reject) => {
    for (const signal of signals) signal.throwIfAborted();
    // The file that was hashed is the one that runs, under the name that it may tell its role by.
    const child = spawn(program.real_path, args, { argv0: program.path, cwd, env, detached: true });
    const { pid } = child;
    child.on('error', reject);
    if (pid === undefined) return;

    const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
    let printedBytes = 0;
    let cutShort: Ending['cutShort'];
    const end = (): void => {
      killGroup(pid);
      for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
    };
    const onTimeout = (): void => {
      cutShort ??= 'ran out of time';
      end();
    };
    let timer = setTimeout(onTimeout, timeoutMs);
    for (const signal of signals) signal.addEventListener('abort', onTimeout);

    for (const name of ['stdout', 'stderr'] as const) {
      child[name].on('data', (chunk: Buffer) => {
        printedBytes += chunk.length;
        if (printedBytes <= maxOutputBytes) {
          output[name].push(chunk);
          return;
        }
        cutShort ??= 'printed too much';
        end();
      });
    }
    // A program need not read its input.
    child.stdin.on('error', () => undefined).end(stdin);

    child.on('exit', () => {
      clearTimeout(timer);
      timer = setTimeout(end, DRAIN_MS);
    });
    child.on('close', (exitCode) => {
      clearTimeout(timer);
      for (const signal of signals) signal.removeEventListener('abort', onTimeout);
      end();
      resolve({
        exitCode,
        cutShort,
        stdout: Buffer.concat(output.stdout),
        stderr: Buffer.concat(output.stderr),
      });
    });
  });
}
