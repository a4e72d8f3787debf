import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const SIZE_BYTES = 8 * 1024 * 1024;

/** The mount is seen only in a namespace of its own, which lasts until the shell's input closes. */
const mountArgs = (folder) => [
  ...['--user', '--map-root-user', '--mount', 'sh', '-c'],
  `mount -t tmpfs -o size=${SIZE_BYTES} none "$0" && echo mounted && cat`,
  folder,
];

export const findMountFault = () =>
  spawnSync('unshare', mountArgs(tmpdir())).status === 0 ? undefined : 'unshare cannot mount a tmpfs here';

/** A real file system that is small enough to fill. */
export async function mountSmallDisk() {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-disk-'));
  const shell = spawn('unshare', mountArgs(folder));
  await once(shell.stdout, 'data');
  const fromOutside = (name) => join(`/proc/${shell.pid}/root`, folder, name);
  return {
    folder,
    fromOutside,
    /** Runs the command that follows it where `folder` is the small disk. */
    prefix: ['nsenter', `--target=${shell.pid}`, '--user', '--mount', '--preserve-credentials'],
    fill() {
      try {
        writeFileSync(fromOutside('filler'), Buffer.alloc(SIZE_BYTES));
      } catch (error) {
        if (error.code !== 'ENOSPC') throw error;
      }
    },
    makeRoom: () => rmSync(fromOutside('filler')),
    async unmount() {
      shell.stdin.end();
      await once(shell, 'close');
      rmSync(folder, { recursive: true });
    },
  };
}
