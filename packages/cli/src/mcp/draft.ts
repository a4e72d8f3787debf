import type { McpTool } from '@countersign/connectors';
import { WAIT_TOOL, type JsonObject } from '@countersign/core';
import { fitSchema } from './fit-schema.ts';

/** Leaves room for a number that keeps two names apart. */
const MAX_NAME_LENGTH = 120;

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

function freeName(wanted: string, taken: ReadonlySet<string>): string {
  const stem = wanted
    .replace(/[^\w.-]/g, '_')
    .replace(/^(?![A-Za-z0-9])/, 'tool')
    .slice(0, MAX_NAME_LENGTH);
  let name = stem;
  for (let number = 2; taken.has(name); number++) name = `${stem}_${number}`;
  return name;
}

/** Turns a tool list, all of which is a stranger's text, into actions that will load. */
export function draftActions(tools: readonly McpTool[], prefix: string): Draft {
  const actions: DraftAction[] = [];
  const leftOut: Draft['leftOut'][number][] = [];
  const taken = new Set([WAIT_TOOL]);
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
      const name = freeName(prefix + tool, taken);
      taken.add(name);
      const claimsToRead = annotations?.readOnlyHint === true;
      const { schema: args, notes } = fitted.value;
      actions.push({ name, tool, description, claimsToRead, args, notes });
    }
  }
  return { actions, leftOut };
}
