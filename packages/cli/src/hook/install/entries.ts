import { join } from 'node:path';
import { AGENTS } from '../agents/all.ts';
import type { Moment } from '../agents/agent.ts';
import { FAIL_AS_JSON, GRACE_SECONDS, type AgentName } from '../options.ts';

export interface Installation {
  readonly agent: AgentName;
  readonly node: string;
  readonly program: string;
  readonly folder: string;
  readonly url: string;
  readonly waitSeconds: number;
}

interface Host {
  readonly title: string;
  readonly userFile: (home: string, env: NodeJS.ProcessEnv) => string;
  readonly projectFile: string;
  /** One item of an event's list. */
  readonly entry: (command: string, seconds: number, moment: Moment, notice: string, event: string) => object;
  readonly lastStep: string;
}

/** An agent shows nothing that a running hook prints, so the notice tells the person where to decide. */
const claudeEntry = (command: string, timeout: number, moment: Moment, statusMessage: string) => ({
  hooks: [
    { type: 'command', command, timeout, ...(moment === 'before' && { onFailure: 'block', statusMessage }) },
  ],
});

/** Codex warns of a longer time-out for the events at which it is about to end. */
const CODEX_EXIT_SECONDS = 3;

/** Gemini runs a call whose hook has timed out, so it gets the longest time that a timer holds. The hook keeps its own. */
const GEMINI_NEVER_MS = 2 ** 31 - 1;

/**
 * Gemini runs a call if anything comes before the hook's JSON. So bash must not warn of a missing locale, nor run
 * a start-up file, as it does for `BASH_ENV`, or for `.bashrc` when it is the first shell and its input is a socket.
 */
const QUIET_BASH = { LC_ALL: 'C', BASH_ENV: '', SHLVL: '1' };

export const HOSTS: Readonly<Record<AgentName, Host>> = {
  'claude-code': {
    title: 'Claude Code',
    userFile: (home, env) => join(env.CLAUDE_CONFIG_DIR || join(home, '.claude'), 'settings.json'),
    projectFile: '.claude/settings.local.json',
    entry: claudeEntry,
    lastStep: 'Start Claude Code afresh. /hooks lists the hooks.',
  },
  codex: {
    title: 'Codex',
    userFile: (home, env) => join(env.CODEX_HOME || join(home, '.codex'), 'hooks.json'),
    projectFile: '.codex/hooks.json',
    entry: (command, seconds, moment, notice, event) =>
      claudeEntry(
        command,
        ['Interrupt', 'SessionEnd'].includes(event) ? CODEX_EXIT_SECONDS : seconds,
        moment,
        notice,
      ),
    lastStep: 'Start Codex, and trust all the new hooks under /hooks. Until you do, NOTHING is gated.',
  },
  gemini: {
    title: 'Gemini CLI',
    userFile: (home, env) => join(env.GEMINI_CLI_HOME || home, '.gemini', 'settings.json'),
    projectFile: '.gemini/settings.json',
    entry: (command, seconds, moment, notice) => ({
      hooks: [
        {
          type: 'command',
          name: moment === 'before' ? notice : 'Countersign',
          command,
          env: QUIET_BASH,
          timeout: moment === 'before' ? GEMINI_NEVER_MS : seconds * 1000,
        },
      ],
    }),
    lastStep: 'Start Gemini CLI afresh, and trust the folder if it asks. /hooks lists the hooks.',
  },
  cursor: {
    title: 'Cursor',
    userFile: (home) => join(home, '.cursor', 'hooks.json'),
    projectFile: '.cursor/hooks.json',
    entry: (command, timeout, moment) => ({
      command,
      timeout,
      ...(moment === 'before' && { failClosed: true }),
    }),
    lastStep: 'Restart Cursor, and see that its settings list the hooks.',
  },
};

/** Gemini fills in `$NAME` in its settings, whatever the quotes, so a dollar is kept apart from what follows it. */
export const quoted = (word: string): string =>
  /^[\w/.:@+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`).replaceAll('$', () => "$''")}'`;

/** A module that Node preloads may print before the hook's JSON, which most agents then overlook. */
const NO_PRELOADS = 'NODE_OPTIONS=';

const NOT_ALLOWED = 'Countersign did not allow this call.';
/** Exit code 2 with text is the one failure that every agent blocks on. This covers a missing Node, and a kill. */
const OR_BLOCK = `|| /bin/sh -c 'echo "${NOT_ALLOWED}" >&2; exit 2'`;
/** After a call or a turn, exit code 2 would tell the agent to go on working. */
const OR_WARN = '|| exit 1';

/**
 * Gemini takes a killed shell for one that succeeded. But where standard output is empty, it reads standard error as
 * the reply. So a denial is put there first, and nothing may follow it.
 */
const DENY_FIRST = `echo '{"decision":"deny","reason":"${NOT_ALLOWED}"}' >&2; exec 2>/dev/null; `;

function commandLineOf(agent: AgentName, moment: Moment, hook: string): string {
  if (moment !== 'before') return `${hook} ${OR_WARN}`;
  return agent === 'gemini' ? `${DENY_FIRST}${hook} ${FAIL_AS_JSON} || exit 2` : `${hook} ${OR_BLOCK}`;
}

/** Our entry for each event. */
export function entriesOf({
  agent,
  node,
  program,
  folder,
  url,
  waitSeconds,
}: Installation): [string, object][] {
  const notice = `Countersign: if this waits, decide at ${url}/inbox`;
  return Object.entries(AGENTS[agent].moments).map(([event, moment]) => {
    const wait = moment === 'before' ? waitSeconds : 0;
    const words = [node, program, agent, '--folder', folder, '--url', url, '--wait', String(wait)];
    const command = commandLineOf(agent, moment, `${NO_PRELOADS} ${words.map(quoted).join(' ')}`);
    return [event, HOSTS[agent].entry(command, wait + 3 * GRACE_SECONDS, moment, notice, event)];
  });
}

const unquoted = (word: string) => word.replace(/'([^']*)'|\\(')/g, '$1$2');

/** What `init` was told when it wrote this command for the event before a call. */
export function choicesIn(command: string): Pick<Installation, 'folder' | 'url' | 'waitSeconds'> | undefined {
  const [, folder, url, wait] = / --folder (.+) --url (\S+) --wait (\d+) /s.exec(command) ?? [];
  if (!folder || !url || !isOurCommand(command) || command.endsWith(OR_WARN)) return undefined;
  return { folder: unquoted(folder), url: unquoted(url), waitSeconds: Number(wait) };
}

/** Recognises a command that `init` wrote, wherever Node and Countersign were then. */
export const isOurCommand = (command: unknown): boolean =>
  typeof command === 'string' &&
  /\/hook\.cjs'? [\w-]+ --folder .* --wait \d+ (--[\w-]+ )?\|\| /s.test(command);
