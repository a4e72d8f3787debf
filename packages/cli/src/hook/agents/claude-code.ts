import { isFields, optionalText, text, without, type Fields } from '../fields.ts';
import type { Intent } from '../intent.ts';
import { Refusal } from '../refusal.ts';
import { replaceIn, showCellEdit, withCrlf, withLf } from '../text-edits.ts';
import { contextReply, readCall, type Agent } from './agent.ts';

/** These change only the conversation, or read what an earlier call printed. */
const HOUSEKEEPING_TOOLS =
  `AskUserQuestion BashOutput EnterPlanMode ExitPlanMode TaskCreate TaskGet TaskList TaskOutput
  TaskUpdate TodoWrite ToolSearch`.split(/\s+/);

function applyEdit(before: string | null, edit: unknown): string {
  if (!isFields(edit)) throw new Refusal('Each edit must be an object.');
  const [old, replacement, all] = [
    text(edit, 'old_string'),
    text(edit, 'new_string'),
    edit.replace_all === true,
  ];
  const after = replaceIn(before, { old, replacement, all });
  // Where it deletes the rest of a line, Claude Code also deletes the line's ending.
  const line = `${old}\n`;
  const takesEnding =
    old !== '' &&
    replacement === '' &&
    !old.endsWith('\n') &&
    [line, withCrlf(line)].some((one) => before?.includes(one));
  return takesEnding ? replaceIn(before, { old: line, replacement, all }) : after;
}

const keepByteOrderMark = (content: string, before: string) =>
  before.startsWith('\uFEFF') ? content.replace(/^\uFEFF?/, '\uFEFF') : content;

function intentOf(tool: string, input: Fields): Intent {
  switch (tool) {
    case 'Bash': {
      const options = without(input, 'command', 'description', 'timeout');
      return { action: 'run_command', command: text(input, 'command'), options };
    }
    case 'Write': {
      const [path, content] = [text(input, 'file_path'), text(input, 'content')];
      return { action: 'edit_files', edits: [{ kind: 'write', path, content, fit: keepByteOrderMark }] };
    }
    case 'Edit':
    case 'MultiEdit': {
      const edits = tool === 'Edit' ? [input] : [input.edits].flat();
      const change = (before: string | null) => edits.reduce<string | null>(applyEdit, before) ?? '';
      return { action: 'edit_files', edits: [{ kind: 'change', path: text(input, 'file_path'), change }] };
    }
    case 'NotebookEdit': {
      const show = (notebook: string) => showCellEdit(notebook, input);
      return { action: 'edit_files', edits: [{ kind: 'part', path: text(input, 'notebook_path'), show }] };
    }
    case 'Read':
      return { action: 'read_files', paths: [text(input, 'file_path')] };
    case 'Glob':
    case 'Grep':
    case 'LS': {
      const patterns = [optionalText(input, tool === 'Glob' ? 'pattern' : 'glob')];
      return { action: 'read_files', paths: [optionalText(input, 'path') ?? '.'], patterns };
    }
    case 'WebFetch':
    case 'WebSearch':
      return { action: 'use_web' };
    default:
      return { action: HOUSEKEEPING_TOOLS.includes(tool) ? 'housekeeping' : 'use_tool' };
  }
}

const permissionReply = (permissionDecision: 'allow' | 'deny', more: Fields): object => ({
  hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision, ...more },
});

export const claudeCode: Agent = {
  moments: {
    PreToolUse: 'before',
    PostToolUse: 'after',
    PostToolUseFailure: 'after',
    Stop: 'turn-end',
    SessionEnd: 'session-end',
  },
  takesInput: 'whole',
  sessionOf: (message) => text(message, 'session_id'),
  // `cwd` follows the shell's `cd`, so it cannot stand for the project.
  projectOf: (message, { env }) => env.CLAUDE_PROJECT_DIR ?? text(message, 'cwd'),
  callOf: (message) => readCall(message),
  reportOf: ({ hook_event_name: event, tool_response: response, error, is_interrupt: isInterrupt }) => ({
    output: response ?? error,
    failed: event === 'PostToolUseFailure',
    interrupted: isInterrupt === true || (isFields(response) && response.interrupted === true),
  }),
  intentOf,
  inputToWrite(tool, { file_path }, before, after) {
    if (tool === 'Write') return { file_path, content: after };
    const edit = { old_string: withLf(before), new_string: withLf(after) };
    if (tool === 'Edit') return { file_path, ...edit };
    return tool === 'MultiEdit' ? { file_path, edits: [edit] } : undefined;
  },
  // Each word of `glob` goes to ripgrep, where the last one that matches a name decides.
  inputToSkipHidden: (tool, input) =>
    tool === 'Grep' ? { ...input, glob: `${optionalText(input, 'glob') ?? ''} !.*`.trim() } : undefined,
  replyTo(event, answer) {
    switch (answer.kind) {
      case 'allow':
        if (!answer.skipsPrompt && !answer.input) return undefined;
        return permissionReply('allow', { updatedInput: answer.input });
      case 'deny':
        return {
          systemMessage: answer.forPerson,
          ...permissionReply('deny', { permissionDecisionReason: answer.forModel }),
        };
      case 'noted':
        return contextReply(event, answer.forModel);
    }
  },
};
