import {
  spawn,
  type ChildProcessWithoutNullStreams,
  type SpawnOptionsWithoutStdio,
} from 'node:child_process';

/** How long a program's own children may hold its output open after it has exited. */
const DRAIN_MS = 1000;

const running = new Set<number>();

export function signalGroup(pid: number, signal: NodeJS.Signals): void {
  try {
    if (running.has(pid)) process.kill(-pid, signal);
  } catch {
    // Every process in the group has already ended.
  }
}

process.on('exit', () => {
  for (const pid of running) signalGroup(pid, 'SIGKILL');
});

/**
 * Starts a program in a process group of its own, which a terminal's Ctrl-C does not reach, so that a write
 * can finish. What is left of the group is killed once the program has ended, or when we exit.
 */
export function spawnGroup(
  program: string,
  args: readonly string[],
  options: SpawnOptionsWithoutStdio,
): ChildProcessWithoutNullStreams {
  const child = spawn(program, args, { detached: true, ...options });
  const { pid } = child;
  if (pid === undefined) return child;
  running.add(pid);
  let draining: NodeJS.Timeout | undefined;
  child.on('exit', () => (draining = setTimeout(killGroup, DRAIN_MS, child)));
  child.on('close', () => {
    clearTimeout(draining);
    killGroup(child);
    running.delete(pid);
  });
  return child;
}

/** The pipes are closed too, since a process that has left the group could hold them open. */
export function killGroup({ pid, stdin, stdout, stderr }: ChildProcessWithoutNullStreams): void {
  if (pid === undefined) return;
  signalGroup(pid, 'SIGKILL');
  for (const stream of [stdin, stdout, stderr]) stream.destroy();
}
