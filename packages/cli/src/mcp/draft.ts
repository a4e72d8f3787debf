import type { McpTool } from '@countersign/connectors';
import type { JsonObject } from '@countersign/core';
import { fitSchema } from '../import/fit-schema.ts';
import { actionNamer } from '../import/names.ts';

export interface DraftAction {
  readonly name: string;
  readonly tool: string;
  readonly description: string | undefined;
  /** The server's claim, which nothing has checked. */
  readonly claimsToRead: boolean;
  readonly args: JsonObject;
  readonly notes: readonly string[];
}

export interface Draft {
  readonly actions: readonly DraftAction[];
  readonly leftOut: readonly { readonly tool: string; readonly reason: string }[];
}

/** Turns a tool list, all of which is a stranger's text, into actions that will load. */
export function draftActions(tools: readonly McpTool[], prefix: string): Draft {
  const actions: DraftAction[] = [];
  const leftOut: Draft['leftOut'][number][] = [];
  const nameFor = actionNamer(
    prefix,
    tools.map(({ name }) => name),
  );
  for (const { name: tool, title, description = title, inputSchema, annotations } of tools) {
    const fitted = fitSchema(inputSchema);
    if (!/^[^{}]+$/.test(tool)) {
      leftOut.push({
        tool,
        reason: 'Its name is empty or holds a brace, which would read as an expression.',
      });
    } else if (actions.some((action) => action.tool === tool)) {
      leftOut.push({ tool, reason: 'An earlier tool has the same name.' });
    } else if (!fitted.ok) {
      leftOut.push({ tool, reason: `Its schema cannot be used: ${fitted.reason}` });
    } else {
      const name = nameFor(tool);
      const claimsToRead = annotations?.readOnlyHint === true;
      const { schema: args, notes } = fitted.value;
      actions.push({ name, tool, description, claimsToRead, args, notes });
    }
  }
  return { actions, leftOut };
}
