import { resolve } from 'node:path';
import type { ToolCall } from './agents/agent.ts';
import { fingerprintOf, without } from './fields.ts';

/** A model that repeats a call often words its explanation anew. */
export const markOfRepeat = ({ tool, input, cwd }: ToolCall, action: string): string => {
  const isExplained = action === 'run_command' || action === 'edit_files';
  return fingerprintOf([
    tool,
    cwd,
    isExplained ? without(input, 'description', 'instruction', 'timeout') : input,
  ]);
};

/** Pairs the event before a call with the one after it. Gemini gives no id, and may rework an edit in between. */
export function marksOfRun({ id, tool, input, cwd }: ToolCall): string[] {
  if (id !== undefined) return [fingerprintOf(id)];
  const { file_path: path } = input;
  const exact = fingerprintOf([tool, input]);
  return typeof path === 'string' ? [exact, fingerprintOf([tool, resolve(cwd, path)])] : [exact];
}
