import type { Agent, ToolCall } from './agents/agent.ts';
import { isFields, text, type Fields } from './fields.ts';
import type { Surroundings } from './paths.ts';
import { Refusal } from './refusal.ts';
import { effectOf, filesOf, requestFor, type Request } from './request.ts';

function rewrite(agent: Agent, call: ToolCall, approved: Request): Fields | undefined {
  if (approved.action === 'run_command') return { ...call.input, command: text(approved.args, 'command') };
  if (approved.action !== 'edit_files')
    return isFields(approved.args.input) ? approved.args.input : undefined;
  const [file] = filesOf(approved);
  if (file?.after == null || file.part !== undefined) return undefined;
  return agent.inputToWrite?.(call.tool, call.input, file.before ?? '', file.after);
}

/** The input with which the agent's tool would do exactly what a reviewer made of the call, if there is one. */
export function inputFor(
  approved: Request,
  agent: Agent,
  call: ToolCall,
  surroundings: Surroundings,
): Fields | undefined {
  if (agent.takesInput === 'never') return undefined;
  try {
    const input = rewrite(agent, call, approved);
    if (!input) return undefined;
    if (agent.takesInput === 'merged' && Object.keys(call.input).some((name) => !(name in input)))
      return undefined;
    const request = requestFor(agent, { ...call, input }, surroundings);
    return effectOf(request) === effectOf(approved) ? input : undefined;
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** Tells the model what the reviewer approved. */
export function describeEdit(approved: Request): string {
  const { action, args } = approved;
  if (action === 'run_command') return `this command, in ${String(args.cwd)}:\n${String(args.command)}`;
  if (action !== 'edit_files')
    return `a call of ${String(args.tool)} with this input:\n${JSON.stringify(args.input)}`;
  const files = filesOf(approved).map(({ path, part, after }) =>
    after === null ? `Delete ${path}.` : `The text of ${path}${part ? ` (${part})` : ''}:\n${after}`,
  );
  return `these changes:\n${files.join('\n')}`;
}
