// The coding agents are other people's programs, which would read the user's settings and keys, and call home. So each
// runs with the scripted model and Countersign in namespaces that have only loopback, and inherits no variable.
import { execFile, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { scriptOf } from '../../scripts/coding-agents.js';
import { inSandbox, PATH } from '../hosts/sandbox.js';

const LOOPBACK = 'ip link set lo up';
const LONGEST_CONVERSATION_MS = 280_000;

/** What this machine lacks to run the agent, if anything. */
export function findLack(agent) {
  if (!existsSync(scriptOf(agent))) return 'the program, which `node scripts/coding-agents.js` installs';
  return spawnSync('setpriv', inSandbox(`${LOOPBACK} && git --version`), { env: { PATH } }).status === 0
    ? undefined
    : 'Linux with git, util-linux and iproute2, and either root or user namespaces';
}

/** Plays the conversation with one agent, and gives what was seen. Countersign must have been built. */
export async function playInSandbox(agent) {
  const inside = [process.execPath, join(import.meta.dirname, 'inside.js'), agent, scriptOf(agent)];
  const env = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin:/usr/sbin:/sbin` };
  const { stdout } = await promisify(execFile)('setpriv', inSandbox(`${LOOPBACK} && "$@"`, ...inside), {
    env,
    timeout: LONGEST_CONVERSATION_MS,
    killSignal: 'SIGKILL',
  });
  return JSON.parse(stdout);
}
