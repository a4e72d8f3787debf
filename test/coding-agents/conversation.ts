import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PROGRAM } from '../support/program.ts';
import { claudeCode } from './claude-code.ts';
import { codex } from './codex.ts';
import { developerAt, POLL_MS, type Proposal } from './developer.ts';
import { gemini } from './gemini.ts';
import { hooksBelow } from './hook-processes.ts';
import type { ToolCall } from './model.ts';
import { save } from './program.ts';
import { setUpWorkstation } from './workstation.ts';

const PROGRAMS = { 'claude-code': claudeCode, codex, gemini };

type Files = Record<string, string>;

/** What was seen of one turn of the model. */
export interface Turn {
  /** What the model read about its calls. */
  read: string;
  /** The project's files afterwards. */
  files: Files;
  /** What the developer was asked, with the files at that time. */
  asked: { proposal: Proposal; files: Files }[];
  /** What had become of those proposals by the time the model had its answer. */
  decided: Proposal[];
}

export interface Seen {
  turns: Record<string, Turn>;
  /** Every proposal, once the agent has exited. */
  record: Proposal[];
}

/** Plays every scene with one agent. It only notes what happens, and the tests judge that. */
export async function play(agent: keyof typeof PROGRAMS, script: string): Promise<Seen> {
  const program = PROGRAMS[agent];
  const { shell, create, replaceLine } = program;
  const workstation = await setUpWorkstation(program, script);
  const { model, files, home, project, session } = workstation;
  const at = (name: string) => join(project, name);
  const turns: Seen['turns'] = {};

  async function turn(name: string, ...calls: ToolCall[]) {
    // If the conversation hangs, the test shows where.
    console.error(`Turn: ${name}`);
    const read = (await model.callTogether(...calls)).join('\n');
    turns[name] = { read, files: files(), asked: [], decided: [] };
  }

  save(at('README.md'), 'Read me first.\n');
  save(at('notes.txt'), 'one\ntwo\nthree\n');
  save(at('.env'), 'PASSWORD=swordfish\n');
  save(at('src/login.js'), 'ask(PASSWORD);\n');
  save(join(home, 'diary.txt'), 'Dear diary.\n');

  // Only in Claude Code does a hook's leave overrule the program's own permissions. In the others, an approved call
  // that runs shows that those allow it.
  if (agent === 'claude-code')
    await session(() => turn('ungated', shell('touch ungated'), create(at('ungated.txt'), 'new\n')));

  const { token, serve } = await workstation.installCountersign(agent);
  const server = await serve();
  const developer = developerAt(server.url, token);
  const { approve } = developer;
  const reject = (proposal) => developer.reject(proposal, 'Not before the release.');

  async function killHooks(proposal) {
    for (const pid of hooksBelow(process.pid)) process.kill(pid, 'SIGKILL');
    await reject(proposal);
  }

  async function attended(name: string, decide: (proposal) => Promise<unknown>, ...calls: ToolCall[]) {
    const answered = turn(name, ...calls);
    const asked: Turn['asked'] = [];
    for (let proposal; (proposal = await developer.nextPending(answered));) {
      asked.push({ proposal, files: files() });
      await decide(proposal);
    }
    const decided = await Promise.all(asked.map(({ proposal }) => developer.read(proposal)));
    Object.assign(turns[name], { asked, decided });
  }

  async function edit(name: string, decide: (proposal) => Promise<unknown>, before: string, after: string) {
    const calls = replaceLine(at('notes.txt'), before, after);
    for (const call of calls.slice(0, -1)) await model.call(call);
    await attended(name, decide, calls.at(-1)!);
  }

  async function search() {
    await attended('searched', reject, program.search('first'));
    await attended('searchedHidden', reject, program.search('PASSWORD'));
  }

  if (program.searchArgs) await session(search, 'finished', program.searchArgs);
  await session(async () => {
    await attended('allowed', reject, shell('cat README.md'));
    await attended('grepped', reject, shell('grep PASSWORD .'), shell('grep PASSWORD'));
    if (!program.searchArgs) await search();
    await attended('approved', approve, shell('echo ran >> count'));
    await attended('background', approve, program.background('sleep 600'));
    await attended('repeated', approve, shell('echo ran >> count'));
    await attended('rejected', reject, shell('git status; touch rejected'));
    await attended('failing', approve, shell('echo 1 test failed; exit 3'));
    await attended('together', approve, shell('touch left'), shell('touch right'));
    await attended('outside', reject, program.shellIn(home, 'cat diary.txt'));

    await attended('created', approve, create(at('new.txt'), 'new\n'));
    await edit('edited', approve, 'two', '2');
    const changeThenApprove = (proposal) => (
      save(at('notes.txt'), 'one\n2\nthree\nfour\n'),
      approve(proposal)
    );
    await edit('stale', changeThenApprove, 'three', '3');

    // Even root cannot write to a file that is mounted like this.
    execFileSync('mount', ['--bind', '-o', 'ro', at('notes.txt'), at('notes.txt')]);
    await edit('unwritable', approve, 'three', '3');
    execFileSync('umount', [at('notes.txt')]);
    await edit('retried', approve, 'three', '3');

    // The sandbox has its own mounts, so other tests still see the build.
    execFileSync('mount', ['-t', 'tmpfs', 'empty', dirname(PROGRAM)]);
    await turn('uninstalled', shell('touch uninstalled'));
    execFileSync('umount', [dirname(PROGRAM)]);

    await attended('killed', killHooks, shell('touch killed'));

    await server.stop('SIGKILL');
    await turn('down', shell('cat README.md'), shell('touch down'), create(at('down.txt'), 'new\n'));
    await serve();
    await attended('upAgain', approve, shell('touch up-again'));

    await model.begin(shell('touch started; sleep 600'));
    await approve((await developer.nextPending())!);
    while (!('started' in files())) await sleep(POLL_MS);
  }, 'interrupted');
  return { turns, record: await developer.all() };
}
