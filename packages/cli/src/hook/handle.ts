import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Agent, Answer } from './agents/agent.ts';
import { AGENTS } from './agents/all.ts';
import { text, type Fields } from './fields.ts';
import { gate, type Gating } from './gate.ts';
import { defaultFolder, tokenFileOf, type AgentName } from './options.ts';
import { ifPresent } from './own-files.ts';
import { realPathOf } from './paths.ts';
import { messageOf, Refusal } from './refusal.ts';
import { reportEnd, reportHandedOn, settle } from './report.ts';
import { Session } from './session.ts';
import { broken, unreviewable } from './words.ts';

export interface HookOptions extends Pick<Gating, 'waitSeconds' | 'signal' | 'requireListener'> {
  readonly agent: AgentName;
  readonly url: string;
  readonly folder?: string;
  readonly env: NodeJS.ProcessEnv;
  readonly cwd: string;
}

function tokenOf({ agent, folder, env }: HookOptions): string {
  // An installed hook never reads the variable, which in a developer's shell may hold an approver's token.
  if (folder === undefined && env.COUNTERSIGN_TOKEN) return env.COUNTERSIGN_TOKEN.trim();
  const file = tokenFileOf(folder ?? defaultFolder(env), agent);
  const token = ifPresent(() => readFileSync(file, 'utf8').trim()) ?? '';
  if (/^[\w.-]+$/.test(token)) return token;
  throw new Error(`There is no token in ${file}. \`countersign init --for ${agent}\` makes one.`);
}

function openSession(message: Fields, options: HookOptions) {
  const { url, env } = options;
  const agent = AGENTS[options.agent];
  const token = tokenOf(options);
  const ownFolder = realPathOf(resolve(options.folder ?? defaultFolder(env)));
  const id = agent.sessionOf(message);
  const project = realPathOf(resolve(agent.projectOf(message, options)));
  const session = new Session({ url, token, ownFolder, context: { session: id, project } });
  return { session, surroundings: { project, ownFolder, versionOf: session.versionOf } };
}

async function answerCall(message: Fields, options: HookOptions): Promise<Answer> {
  // Codex only asks for an opinion, and will run nothing.
  if (options.agent === 'codex' && message.review_only === true) return { kind: 'allow', skipsPrompt: false };
  const agent = AGENTS[options.agent];
  const call = agent.callOf(message);
  const opened = openSession(message, options);
  if (call.parentId !== undefined) await reportHandedOn(opened.session, call.parentId);
  return gate({ ...options, ...opened, agent, call });
}

export type Handled =
  | { readonly reply: ReturnType<Agent['replyTo']> }
  /** After a call there is nothing to block, and to the end of a turn a block would mean "go on". */
  | { readonly warning: string };

/** Answers one message from an agent. It throws only if the message names no event that we know. */
export async function handle(message: Fields, options: HookOptions): Promise<Handled> {
  const agent = AGENTS[options.agent];
  const event = text(message, 'hook_event_name');
  const moment = Object.hasOwn(agent.moments, event) ? agent.moments[event] : undefined;
  if (!moment)
    throw new Error(`The hook for ${options.agent} does not know the event ${JSON.stringify(event)}.`);
  if (moment === 'before') {
    const answer = await answerCall(message, options).catch((error: unknown) =>
      error instanceof Refusal ? unreviewable(error.message) : broken(messageOf(error)),
    );
    return { reply: agent.replyTo(event, answer) };
  }
  try {
    const { session } = openSession(message, options);
    const forModel =
      moment === 'after'
        ? await reportEnd(session, agent.callOf(message), agent.reportOf(message))
        : undefined;
    if (moment !== 'after') await settle(session, moment === 'session-end');
    return { reply: agent.replyTo(event, { kind: 'noted', forModel }) };
  } catch (error) {
    return { warning: `Countersign has not yet recorded how a call ended. ${messageOf(error)}` };
  }
}
