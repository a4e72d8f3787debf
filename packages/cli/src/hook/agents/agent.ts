import { isAbsolute } from 'node:path';
import { isFields, optionalText, text, type Fields } from '../fields.ts';
import type { Intent } from '../intent.ts';
import { Refusal } from '../refusal.ts';

export interface ToolCall {
  readonly tool: string;
  readonly input: Fields;
  readonly cwd: string;
  readonly id?: string;
  /** Of the shell call that the agent turned into this one. */
  readonly parentId?: string;
  /** A sub-agent's calls may go on after the main agent's turn has ended. */
  readonly isSubagent: boolean;
  readonly isRemote: boolean;
}

/** What an agent says of a call that has ended. */
export interface Report {
  readonly output: unknown;
  readonly failed?: boolean;
  readonly interrupted?: boolean;
  /** The agent gave it up, and does not know how far it got. */
  readonly abandoned?: boolean;
  /** The agent did not run it. */
  readonly refused?: boolean;
}

export type Moment = 'before' | 'after' | 'turn-end' | 'session-end';

export type Answer =
  /** `input` replaces the tool's. Without `skipsPrompt` the agent may still ask its user. */
  | { readonly kind: 'allow'; readonly skipsPrompt: boolean; readonly input?: Fields }
  | { readonly kind: 'deny'; readonly forModel: string; readonly forPerson: string }
  /** To any other moment than `before`. */
  | { readonly kind: 'noted'; readonly forModel?: string };

/** How one coding agent talks to its hooks. */
export interface Agent {
  /** By the name of the event. */
  readonly moments: Readonly<Record<string, Moment>>;
  /** Whether a hook can give a tool other input, and whether that is merged over the model's. */
  readonly takesInput: 'whole' | 'merged' | 'never';
  sessionOf(message: Fields): string;
  projectOf(message: Fields, hook: { readonly env: NodeJS.ProcessEnv; readonly cwd: string }): string;
  callOf(message: Fields): ToolCall;
  reportOf(message: Fields): Report;
  intentOf(tool: string, input: Fields): Intent;
  /** The input with which an editing tool would turn one whole text into another. */
  inputToWrite?(tool: string, input: Fields, before: string, after: string): Fields | undefined;
  /** The input with which a search of text leaves out hidden files, if the tool is one that can. */
  inputToSkipHidden?(tool: string, input: Fields): Fields | undefined;
  /** The JSON to print, if any. A text instead blocks the call, by the exit code. */
  replyTo(event: string, answer: Answer): object | string | undefined;
}

export function readCall(message: Fields, cwd = text(message, 'cwd')): ToolCall {
  const { tool_input: input } = message;
  if (input === undefined) throw new Refusal('tool_input is missing.');
  if (!isAbsolute(cwd)) throw new Refusal('cwd must be an absolute path.');
  return {
    tool: text(message, 'tool_name'),
    input: isFields(input) ? input : { input },
    cwd,
    id: optionalText(message, 'tool_use_id'),
    parentId: optionalText(message, 'parent_tool_use_id'),
    isSubagent: optionalText(message, 'agent_id') !== undefined,
    isRemote: message.tool_target_is_remote === true,
  };
}

export const contextReply = (hookEventName: string, additionalContext?: string): object | undefined =>
  additionalContext === undefined ? undefined : { hookSpecificOutput: { hookEventName, additionalContext } };
