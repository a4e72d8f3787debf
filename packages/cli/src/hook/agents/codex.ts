import { optionalText, text, without, type Fields } from '../fields.ts';
import type { Intent } from '../intent.ts';
import { editsOfPatch } from '../patch.ts';
import { contextReply, readCall, type Agent } from './agent.ts';

const HOUSEKEEPING_TOOLS = ['list_agent_models', 'request_user_input', 'tool_search', 'update_plan'];

function intentOf(tool: string, input: Fields): Intent {
  switch (tool) {
    case 'Bash': {
      const [command, folder] = [text(input, 'command'), optionalText(input, 'workdir')];
      return {
        action: 'run_command',
        command,
        folder,
        options: without(input, 'command', 'description', 'workdir'),
      };
    }
    case 'apply_patch':
      return { action: 'edit_files', edits: editsOfPatch(text(input, 'command')) };
    case 'view_image':
      return { action: 'read_files', paths: [text(input, 'path')] };
    default:
      return { action: HOUSEKEEPING_TOOLS.includes(tool) ? 'housekeeping' : 'use_tool' };
  }
}

/**
 * Codex starts a hook in the user's own shell. If that prints a greeting, Codex overlooks the JSON after it and runs
 * the call as it was. So neither a denial nor new input may be sent as JSON.
 */
export const codex: Agent = {
  moments: {
    PreToolUse: 'before',
    PostToolUse: 'after',
    Stop: 'turn-end',
    Interrupt: 'turn-end',
    SessionEnd: 'session-end',
  },
  takesInput: 'never',
  sessionOf: (message) => text(message, 'session_id'),
  // The model chooses the `cwd` of a message, but the hook itself is started in the project.
  projectOf: (_message, { cwd }) => cwd,
  callOf: (message) => readCall(message),
  reportOf: (message) => ({ output: message.tool_response }),
  intentOf,
  replyTo(event, answer) {
    switch (answer.kind) {
      case 'allow':
        return undefined;
      case 'deny':
        return answer.forModel;
      case 'noted':
        return contextReply(event, answer.forModel);
    }
  },
};
