import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { findFreePort } from '../../infra/kafka/broker.js';
import { runCommand } from '../support/command.ts';
import { startServing } from '../support/program.ts';
import { codeBlocksOf } from './pages.ts';
import { openTerminal } from './terminal.ts';
import { stepsOf, transcriptReader } from './transcript.ts';

/** Does what Claude Code does with the hooks in its settings. */
async function playAgent(home) {
  const cwd = join(home, 'project');
  mkdirSync(cwd);
  const { hooks } = JSON.parse(readFileSync(join(home, '.claude/settings.json'), 'utf8'));
  const tool_input = { file_path: join(cwd, 'hello.txt'), content: 'Hello!\n' };
  async function fire(event) {
    const running = promisify(execFile)('/bin/sh', ['-c', hooks[event][0].hooks[0].command], {
      cwd,
      env: { HOME: home },
    });
    onTestFinished(() => void running.child.kill());
    const call = { session_id: 'guide', cwd, tool_name: 'Write', tool_input, tool_use_id: 'call' };
    running.child.stdin.end(JSON.stringify({ ...call, hook_event_name: event }));
    return (await running).stdout;
  }
  expect(await fire('PreToolUse')).toContain('"allow"');
  writeFileSync(tool_input.file_path, tool_input.content);
  await fire('PostToolUse');
}

test("a reader who follows the coding agents' guide gets a first gated write", async () => {
  const [terminal, transcript] = [openTerminal(), transcriptReader()];
  onTestFinished(() => terminal.close());
  const home = await terminal.folder();
  const port = await findFreePort();
  const url = `http://127.0.0.1:${port}`;
  await terminal.run(`export HOME=${home} COUNTERSIGN_URL=${url}`);
  let agent;

  async function perform(command, typed) {
    if (command.startsWith('countersign serve')) {
      const args = command.replace('~', home).split(' ').slice(1);
      const server = await startServing(args, { env: { HOME: home, COUNTERSIGN_PORT: String(port) } });
      onTestFinished(() => server.stop());
      return server.output.stdout.replace(url, 'http://127.0.0.1:7411');
    }
    if (command.includes('--status executed')) await agent;
    if (command.startsWith('countersign list')) {
      const env = {
        COUNTERSIGN_URL: url,
        COUNTERSIGN_TOKEN: await terminal.run('printf %s "$COUNTERSIGN_TOKEN"'),
      };
      await expect
        .poll(async () => (await runCommand(command.split(' ').slice(1), { env })).stdout)
        .toContain('hello.txt');
    }
    return terminal.run(transcript.withRealIds(command), typed);
  }

  for (const { language, text } of codeBlocksOf('docs/guides/gate-a-coding-agent.md')) {
    if (language === 'text') agent = playAgent(home);
    for (const { command, typed, shown } of language === 'console' ? stepsOf(text) : []) {
      const output = await perform(command, typed);
      expect(
        transcript.matches(shown, output),
        `$ ${command}\nThe page shows:\n${shown}\nIt printed:\n${output}`,
      ).toBe(true);
    }
  }
  expect(readFileSync(join(home, 'project/hello.txt'), 'utf8')).toBe('Hello!\n');
});
