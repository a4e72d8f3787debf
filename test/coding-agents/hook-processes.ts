import { readdirSync, readFileSync } from 'node:fs';

function processes() {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const parent = Number(/^PPid:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]);
        return {
          pid: Number(pid),
          parent,
          isHook: readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('hook.cjs'),
        };
      } catch {
        // It has ended meanwhile.
        return [];
      }
    });
}

/** The hooks among a process's descendants, each after the shell that started it. */
export const hooksBelow = (ancestor: number, all = processes()): number[] =>
  all
    .filter(({ parent }) => parent === ancestor)
    .flatMap(({ pid, isHook }) => [...(isHook ? [pid] : []), ...hooksBelow(pid, all)]);
