import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';

const MS_PER_CLOCK_TICK = 10;

const running = new Map();
process.on('exit', () => running.forEach((signal, child) => child.kill(signal)));

/** A child inherits no variables, so no proxy or tracing key can change what it does. */
export function startProcess(
  file,
  args,
  { folder, logFd, variables, endSignal = 'SIGKILL', stdout = logFd, ipc, ...user },
) {
  const child = spawn(file, args.map(String), {
    ...user,
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder, NODE_ENV: 'production', DO_NOT_TRACK: '1', ...variables },
    stdio: ['ignore', stdout, logFd, ipc ? 'ipc' : 'ignore'],
  });
  running.set(child, endSignal);
  child.once('exit', () => running.delete(child));
  child.once('error', (error) => running.delete(child) && console.error(error.message));
  return child;
}

export async function endProcess(child, signal = running.get(child)) {
  if (running.has(child) && child.kill(signal)) await once(child, 'exit');
}

export async function endAllProcesses() {
  for (const child of [...running.keys()].reverse()) await endProcess(child);
}

function usageOf(pid) {
  try {
    const read = (name) => readFileSync(`/proc/${pid}/${name}`, 'utf8');
    const memory = read('smaps_rollup');
    const megabytes = (field) => (new RegExp(`^${field}: +(\\d+)`, 'm').exec(memory)[1] * 1024) / 1e6;
    const [userTicks, systemTicks] = read('stat').split(') ')[1].split(' ').slice(11).map(Number);
    const own = {
      rssMb: megabytes('Rss'),
      pssMb: megabytes('Pss'),
      cpuMs: (userTicks + systemTicks) * MS_PER_CLOCK_TICK,
    };
    return [own, ...(read(`task/${pid}/children`).match(/\d+/g) ?? []).flatMap(usageOf)];
  } catch (error) {
    if (error.code === 'ENOENT' || error.code === 'ESRCH') return [];
    throw error;
  }
}

/** Summed over every child and its descendants. RSS counts a shared page in each process, and PSS once. */
export function usage() {
  const each = [...running.keys()].flatMap(({ pid }) => usageOf(pid));
  const total = (figure) => each.reduce((sum, one) => sum + one[figure], 0);
  return { rssMb: total('rssMb'), pssMb: total('pssMb'), cpuMs: total('cpuMs') };
}
