// The fault test runs in network, process and mount namespaces of its own. They have no route to anything else, and the
// kernel removes them with all that they hold when the test's first process ends.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

export const PATH = `${process.env.PATH}:/usr/sbin:/sbin`;
const UNSHARE = [
  ...'--pdeathsig KILL unshare --net --ipc --pid --fork --kill-child --mount-proc'.split(' '),
  ...(process.getuid?.() === 0 ? [] : ['--map-current-user', '--keep-caps']),
];
/** Servers keep their files in memory that only the sandbox sees, so even a killed run leaves none behind. */
export const SCRATCH = '/dev/shm';

/** The arguments for `setpriv`. The shell stays, to reap the children of killed servers. */
export const inSandbox = (script, ...args) => [
  ...UNSHARE,
  ...['sh', '-c', `mount -t tmpfs scratch ${SCRATCH} && ${script}; exit $?`, 'sh', ...args],
];

export const networkNamespace = () => readlinkSync('/proc/self/ns/net');

/** What the sandbox needs and this machine lacks, if anything. */
export function findSandboxLack() {
  const trial = 'ip link add name trial type veth && nft add table ip trial && nsenter --version';
  return spawnSync('setpriv', inSandbox(trial), { env: { PATH } }).status === 0
    ? undefined
    : 'Linux with util-linux, iproute2 and nftables, and either root or user namespaces';
}

/** Runs the fault test, and gives its summary. The program must have been built. */
export async function runInSandbox(options) {
  const given = JSON.stringify({ ...options, outerNamespace: networkNamespace(), outerTmp: tmpdir() });
  const args = inSandbox('"$@"', process.execPath, join(import.meta.dirname, 'inside.js'), given);
  const env = { ...process.env, PATH, TMPDIR: SCRATCH };
  const child = spawn('setpriv', args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const [summary, [exitCode]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  if (exitCode !== 0) throw new Error('The fault test could not be run. Its own output says why.');
  return JSON.parse(summary);
}
