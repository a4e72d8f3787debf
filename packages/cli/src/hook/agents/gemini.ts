import { isFields, optionalText, text, without, type Fields } from '../fields.ts';
import type { Intent } from '../intent.ts';
import { replaceIn, withCrlf, withLf } from '../text-edits.ts';
import { contextReply, readCall, type Agent } from './agent.ts';

const HOUSEKEEPING_TOOLS =
  `ask_user enter_plan_mode exit_plan_mode list_background_processes read_background_output
  update_topic write_todos`.split(/\s+/);

/** After Ctrl-C, Gemini may say this before it exits, or nothing. The record must be the same either way. */
const CANCELLED = /^(<untrusted_context>\n)?Command was cancelled by user/;

/** One CRLF in a file makes Gemini write all of it that way. */
const keepCrlf = (content: string, before: string | null) =>
  before?.includes('\r\n') ? withCrlf(content) : content;

function intentOf(tool: string, input: Fields): Intent {
  const folderOf = () => optionalText(input, 'dir_path') ?? '.';
  switch (tool) {
    case 'run_shell_command': {
      const options = without(input, 'command', 'description', 'dir_path', 'wait_for_previous');
      return { action: 'run_command', command: text(input, 'command'), folder: folderOf(), options };
    }
    case 'write_file': {
      const [path, content] = [text(input, 'file_path'), text(input, 'content')];
      return { action: 'edit_files', edits: [{ kind: 'write', path, content, fit: keepCrlf }] };
    }
    case 'replace': {
      const [old, replacement] = [text(input, 'old_string'), text(input, 'new_string')];
      const all = input.allow_multiple === true || Number(input.expected_replacements) > 1;
      const change = (before: string | null) =>
        keepCrlf(replaceIn(before && withLf(before), { old: withLf(old), replacement, all }), before);
      return { action: 'edit_files', edits: [{ kind: 'change', path: text(input, 'file_path'), change }] };
    }
    case 'read_file':
      return { action: 'read_files', paths: [text(input, 'file_path')] };
    case 'glob':
      return { action: 'read_files', paths: [folderOf()], patterns: [text(input, 'pattern')] };
    case 'grep_search':
    case 'search_file_content': {
      const patterns = [optionalText(input, 'include_pattern'), optionalText(input, 'include')];
      const search = {
        pattern: text(input, 'pattern'),
        isLiteral: input.fixed_strings === true,
        ignoresNothing: Boolean(input.no_ignore),
      };
      return { action: 'read_files', paths: [folderOf()], patterns, search };
    }
    case 'list_directory':
      return { action: 'read_files', paths: [folderOf()] };
    case 'google_web_search':
    case 'web_fetch':
      return { action: 'use_web' };
    default:
      return { action: HOUSEKEEPING_TOOLS.includes(tool) ? 'housekeeping' : 'use_tool' };
  }
}

export const gemini: Agent = {
  moments: {
    BeforeTool: 'before',
    AfterTool: 'after',
    AfterAgent: 'turn-end',
    SessionEnd: 'session-end',
  },
  takesInput: 'merged',
  sessionOf: (message) => text(message, 'session_id'),
  projectOf: (message) => text(message, 'cwd'),
  callOf: (message) => readCall(message),
  reportOf({ tool_response: response }) {
    const { llmContent, error } = isFields(response) ? response : ({} as Fields);
    const abandoned = typeof llmContent === 'string' && CANCELLED.test(llmContent);
    return { output: llmContent ?? error, failed: error != null, abandoned };
  },
  intentOf,
  inputToWrite: (tool, input, before, after) =>
    tool === 'write_file'
      ? { ...input, content: after }
      : { ...input, old_string: withLf(before), new_string: withLf(after) },
  replyTo(event, answer) {
    switch (answer.kind) {
      case 'allow':
        return {
          decision: 'allow',
          hookSpecificOutput: answer.input && { hookEventName: event, tool_input: answer.input },
        };
      case 'deny':
        return { decision: 'deny', reason: answer.forModel, systemMessage: answer.forPerson };
      case 'noted':
        return contextReply(event, answer.forModel);
    }
  },
};
