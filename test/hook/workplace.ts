import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { handle } from '../../packages/cli/src/hook/handle.ts';
import { runCommand } from '../support/command.ts';
import { deploy } from '../support/deployment.ts';
import { ROOT } from '../support/program.ts';

export const SETTINGS = {
  'claude-code': '.claude/settings.json',
  codex: '.codex/hooks.json',
  gemini: '.gemini/settings.json',
  cursor: '.cursor/hooks.json',
};

const CLAUDE_EVENTS = { before: 'PreToolUse', after: 'PostToolUse', stop: 'Stop', end: 'SessionEnd' };
const EVENTS = {
  'claude-code': CLAUDE_EVENTS,
  codex: CLAUDE_EVENTS,
  gemini: { before: 'BeforeTool', after: 'AfterTool', stop: 'AfterAgent', end: 'SessionEnd' },
  cursor: { before: 'preToolUse', after: 'postToolUse', stop: 'stop', end: 'sessionEnd' },
};
const SHELLS = { 'claude-code': 'Bash', codex: 'Bash', gemini: 'run_shell_command', cursor: 'Shell' };

/** What an agent makes of a reply to the event before a call. */
export function verdictOf(agent, reply) {
  const own = reply?.hookSpecificOutput;
  if (agent === 'cursor') return { runs: reply.permission === 'allow', reason: reply.agent_message };
  if (agent === 'codex') return { runs: typeof reply !== 'string', reason: reply };
  if (agent === 'gemini')
    return { runs: reply.decision !== 'deny', reason: reply.reason, input: own?.tool_input };
  return {
    runs: own?.permissionDecision !== 'deny',
    reason: own?.permissionDecisionReason,
    input: own?.updatedInput,
  };
}

/** A server with the starter, a home folder in which `init` has been run for every agent, and a project. */
export async function openWorkplace() {
  const config = readFileSync(join(ROOT, 'examples/coding-agent/countersign.yaml'), 'utf8');
  const system = await deploy({ config, inProcess: true });
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'countersign-hook-')));
  const project = join(home, "dana's café");
  mkdirSync(project);
  for (const agent of Object.keys(SETTINGS)) {
    const args = [
      'init',
      '--for',
      agent,
      '--config',
      join(system.folder, 'countersign.yaml'),
      '--url',
      system.url,
    ];
    expect(await runCommand(args, { cwd: project, env: { HOME: home } })).toMatchObject({ exitCode: 0 });
  }
  const [developer] = await system.as('developer');

  function write(name, content) {
    const path = join(project, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  /** One conversation of an agent, whose hook runs in this process. */
  function converse(agent) {
    const session = randomUUID();
    const common =
      agent === 'cursor' ? { conversation_id: session, workspace_roots: [project] } : { session_id: session };
    const messageOf = (event, more) => ({
      ...common,
      cwd: project,
      hook_event_name: EVENTS[agent][event] ?? event,
      ...more,
    });
    const send = (message, options = {}) =>
      handle(message, {
        agent,
        url: system.url,
        folder: system.folder,
        env: { CLAUDE_PROJECT_DIR: project },
        cwd: project,
        waitSeconds: 0,
        signal: new AbortController().signal,
        requireListener: () => undefined,
        ...options,
      });
    const proposals = async () =>
      (await developer.wholeList('reads=true&limit=500')).items.filter(
        ({ context }) => context?.session === session,
      );

    function call(tool_name, tool_input, more = {}) {
      const fields = {
        tool_name,
        tool_input,
        ...(agent !== 'gemini' && { tool_use_id: randomUUID() }),
        ...more,
      };
      return {
        message: messageOf('before', fields),
        before: async (options?) =>
          verdictOf(agent, (await send(messageOf('before', fields), options)).reply),
        after: (report = {}, event = 'after', options?) =>
          send(messageOf(event, { ...fields, ...report }), options),
      };
    }

    /** Resolves once the conversation has just this many proposals, newest first. */
    async function recorded(count) {
      let items;
      await expect.poll(async () => (items = await proposals())).toHaveLength(count);
      return Promise.all(items.map((item) => developer.read(item)));
    }

    /** Makes a call that does not wait, and gives the proposal that it leaves pending. */
    async function asked(made) {
      const { runs, reason } = await made.before();
      expect({ runs, reason }).toEqual({ runs: false, reason: expect.stringContaining('still waiting') });
      return developer.read({ id: /proposal ([\w-]+)\./.exec(reason)[1] });
    }

    return {
      call,
      recorded,
      asked,
      shell: (command, more?) => call(SHELLS[agent], { command }, more),
      event: (event) => send(messageOf(event)),
      /** Gets a call approved and started. */
      async started(made) {
        const proposal = await asked(made);
        await developer.vote(proposal);
        expect(await made.before({ waitSeconds: 30 })).toMatchObject({ runs: true });
        return proposal;
      },
    };
  }

  /** The command line that `init` installed for the event before a call. */
  function commandOf(agent) {
    const [entry] = JSON.parse(readFileSync(join(home, SETTINGS[agent]), 'utf8')).hooks[EVENTS[agent].before];
    return (entry.hooks?.[0] ?? entry).command;
  }

  /** Runs a command line as the agents do. With no input, its standard input stays open. */
  function launch(command, input?) {
    const child = spawn('/bin/sh', ['-c', command], {
      cwd: project,
      env: { HOME: home, CLAUDE_PROJECT_DIR: project },
    });
    const output = { stdout: '', stderr: '' };
    for (const name of Object.keys(output)) child[name].on('data', (text) => (output[name] += text));
    child.stdin.on('error', () => undefined);
    if (input !== undefined) child.stdin.end(input);
    return { child, ended: once(child, 'close').then(([exitCode]) => ({ ...output, exitCode })) };
  }

  async function close() {
    await system.close();
    rmSync(home, { recursive: true });
  }

  return { system, developer, home, project, write, converse, commandOf, launch, close };
}
