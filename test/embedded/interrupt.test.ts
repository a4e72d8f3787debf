import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { folderWith } from '../../packages/connectors/src/connection.fixture.ts';
import { apiClient } from '../support/api-client.ts';
import { runCommand } from '../support/command.ts';
import { PROGRAM, ROOT } from '../support/program.ts';

const SERVER = join(ROOT, 'test/connectors/raw-mcp-server.js');
const HOLD = 'hold-tools-call';
const SCRIPT = `echo $$ > pid.new; mv pid.new pid; while [ -e ${HOLD} ]; do sleep 0.05; done`;
const CONFIG = `
version: 1
agents: { bot: { actions: [call, run], targets: ['**'] } }
people: { ops: { roles: [approver, operator] } }
connections:
  server: { type: mcp, command: '${process.execPath}', args: ['${SERVER}'], timeout: 2m }
  shell: { type: command, program: sh, timeout: 2m }
actions:
  call: &write
    effect: irreversible
    connection: server
    args: { type: object }
    target: call
    apply: { tool: say }
    recovery: { owner: ops, instructions: None. }
  run: { <<: *write, connection: shell, target: run, apply: { args: [-c, '${SCRIPT}'] } }
policy: [{ name: all, then: allow }]
`;

/** In a container nobody may collect a dead orphan, so Linux's word for that counts as ended. */
const isRunning = (pid) =>
  existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));

/** Serves as a terminal would, as the leader of a process group. */
async function serve(cwd) {
  const child = spawn(process.execPath, [PROGRAM, 'serve', '--port', '0'], { cwd, detached: true });
  onTestFinished(() => void child.kill('SIGKILL'));
  const exited = once(child, 'exit');
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  child.stderr.resume();
  await expect.poll(() => output).toMatch(/listening on \S+\n/);
  const interrupt = () => child.exitCode === null && process.kill(-child.pid, 'SIGINT');
  return { url: /listening on (\S+)/.exec(output)[1], child, exited, interrupt };
}

it.runIf(process.platform === 'linux')(
  'one Ctrl-C lets programs finish their writes, and none outlives a second',
  async () => {
    const cwd = folderWith({ 'countersign.yaml': CONFIG });
    const at = (name) => join(cwd, name);
    const read = (name) => (existsSync(at(name)) ? readFileSync(at(name), 'utf8') : '');
    const token = (await runCommand(['token', 'create', 'bot'], { cwd })).stdout.trim();
    let system = await serve(cwd);
    const bot = apiClient(() => system.url, token);

    async function beginWrites(key) {
      for (const name of ['methods', 'pid']) rmSync(at(name), { force: true });
      for (const name of [HOLD, 'linger']) writeFileSync(at(name), '');
      const made = await Promise.all(
        ['call', 'run'].map((action) =>
          bot.post('/v1/proposals', { action, args: {}, key: `${key}-${action}` }),
        ),
      );
      await expect.poll(() => read('methods').includes('tools/call') && read('pid') !== '').toBe(true);
      return { made, pids: ['started', 'pid'].map((name) => parseInt(read(name))) };
    }

    const first = await beginWrites('first');
    system.interrupt();
    await expect
      .poll(() =>
        fetch(`${system.url}/readyz`).then(
          ({ ok }) => ok,
          () => false,
        ),
      )
      .toBe(false);
    rmSync(at(HOLD));
    expect(await system.exited).toEqual([0, null]);
    expect(first.pids.filter(isRunning)).toEqual([]);

    system = await serve(cwd);
    expect(await Promise.all(first.made.map(bot.read))).toMatchObject([
      { status: 'executed' },
      { status: 'executed' },
    ]);
    const second = await beginWrites('second');
    await expect.poll(() => (system.interrupt(), system.child.exitCode)).toBe(1);
    await expect.poll(() => second.pids.filter(isRunning)).toEqual([]);
  },
);
