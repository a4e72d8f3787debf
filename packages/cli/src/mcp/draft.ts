import type { McpTool } from '@countersign/connectors';
import type { JsonObject } from '@countersign/core';
import { fitSchema } from '../import/fit-schema.ts';
import { actionNamer } from '../import/names.ts';

const NAME_RULE = 'Models take names of up to 64 letters, digits, `_` and `-`, each used once.';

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
  for (const { name: tool, title, description: said, inputSchema, annotations, execution } of tools) {
    const fitted = fitSchema(inputSchema);
    if (!/^[^{}]+$/.test(tool)) {
      leftOut.push({
        tool,
        reason: 'Its name is empty or holds a brace, which would read as an expression.',
      });
    } else if (actions.some((action) => action.tool === tool)) {
      leftOut.push({ tool, reason: 'An earlier tool has the same name.' });
    } else if (execution?.taskSupport === 'required') {
      leftOut.push({ tool, reason: 'It runs only as a task, which Countersign cannot start.' });
    } else if (!fitted.ok) {
      leftOut.push({ tool, reason: `Its schema cannot be used: ${fitted.reason}` });
    } else {
      const name = nameFor(tool);
      // Nothing has checked the types in a tool's definition.
      const description = [said, title].find((text) => typeof text === 'string');
      const claimsToRead = annotations?.readOnlyHint === true;
      const { schema: args, notes: repairs } = fitted.value;
      const notes =
        name === prefix + tool
          ? repairs
          : [`Renamed from ${JSON.stringify(prefix + tool)}. ${NAME_RULE}`, ...repairs];
      actions.push({ name, tool, description, claimsToRead, args, notes });
    }
  }
  return { actions, leftOut };
}
