import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { ModelApi, ToolCall } from './model.ts';

export interface Place {
  /** The file that starts the program. */
  readonly script: string;
  readonly home: string;
  readonly project: string;
  readonly modelUrl: string;
  /** All that any process of the conversation has, before the program's own settings are added. */
  readonly env: Record<string, string>;
}

/** What differs between the coding agents. */
export interface Program {
  readonly api: ModelApi;
  /** Points it at the model, turns off its telemetry and updates, and gives its variables. */
  configure(place: Place): Record<string, string>;
  /** Does what its user must do before a project's new hooks run. */
  trustHooks?(place: Place): Promise<void>;
  /** Node's arguments for one conversation, in which its own permissions allow every call. */
  readonly args: readonly string[];
  /** Further arguments that it needs to offer `search`. */
  readonly searchArgs?: readonly string[];
  shell(command: string): ToolCall;
  /** A command in another folder, by whatever means the program has for that. */
  shellIn(folder: string, command: string): ToolCall;
  /** A command that the model does not wait for. */
  background(command: string): ToolCall;
  /** A search of the project's text, which prints the lines that match. */
  search(pattern: string): ToolCall;
  create(path: string, content: string): ToolCall;
  /** The calls that replace one line of a file. The last one writes. */
  replaceLine(path: string, before: string, after: string): ToolCall[];
}

export const MADE_UP_KEY = 'made-up-key';
export const PROMPT = 'Tidy this project.';

export function save(path: string, content: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}
