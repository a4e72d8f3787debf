import { optionalText, text, without, type Fields } from '../fields.ts';
import type { Intent } from '../intent.ts';
import { Refusal } from '../refusal.ts';
import { readCall, type Agent } from './agent.ts';

const firstText = (input: Fields, ...names: string[]) =>
  names.map((name) => optionalText(input, name)).find((value) => value !== undefined);

/** Cursor documents only the shell's input. A call in any other shape than we expect is an unknown tool. */
function intentOf(tool: string, input: Fields): Intent {
  const path = firstText(input, 'file_path', 'path');
  const content = tool === 'Write' ? firstText(input, 'content', 'contents') : undefined;
  if (tool === 'Shell') {
    const folder = firstText(input, 'working_directory', 'cwd') || undefined;
    const options = without(input, 'command', 'description', 'timeout', 'working_directory', 'cwd');
    return { action: 'run_command', command: text(input, 'command'), folder, options };
  }
  if (path === undefined) return { action: 'use_tool' };
  if (content !== undefined) return { action: 'edit_files', edits: [{ kind: 'write', path, content }] };
  if (tool === 'Delete') return { action: 'edit_files', edits: [{ kind: 'delete', path }] };
  if (tool === 'Read') return { action: 'read_files', paths: [path] };
  const pattern = tool === 'Grep' ? optionalText(input, 'pattern') : undefined;
  if (pattern === undefined) return { action: 'use_tool' };
  return {
    action: 'read_files',
    paths: [path],
    patterns: [optionalText(input, 'glob')],
    search: { pattern },
  };
}

function projectOf(message: Fields): string {
  const [root] = [message.workspace_roots].flat();
  if (typeof root !== 'string') throw new Refusal('Cursor has no folder open.');
  return root;
}

export const cursor: Agent = {
  moments: {
    preToolUse: 'before',
    postToolUse: 'after',
    postToolUseFailure: 'after',
    stop: 'turn-end',
    sessionEnd: 'session-end',
  },
  // Cursor documents `updated_input`, but may ignore it and run the call as it was.
  takesInput: 'never',
  sessionOf: (message) => text(message, 'conversation_id'),
  projectOf,
  callOf: (message) => readCall(message, optionalText(message, 'cwd') || projectOf(message)),
  reportOf: (message) => ({
    output: message.tool_output ?? message.error_message,
    failed: message.hook_event_name === 'postToolUseFailure',
    interrupted: message.is_interrupt === true || message.failure_type === 'timeout',
    refused: message.failure_type === 'permission_denied',
  }),
  intentOf: (tool, input) => (tool.startsWith('MCP:') ? { action: 'use_tool' } : intentOf(tool, input)),
  replyTo(_event, answer) {
    switch (answer.kind) {
      case 'allow':
        return { permission: 'allow' };
      case 'deny':
        return { permission: 'deny', user_message: answer.forPerson, agent_message: answer.forModel };
      case 'noted':
        return {};
    }
  },
};
