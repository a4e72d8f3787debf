import type { Json } from '@countersign/core';
import type { McpRequest } from './schema.ts';

const INVALID_PARAMS = -32602;

/** The codes by which the protocol says that a request was not carried out. */
const REFUSING_CODES = new Set<Json>([
  -32700, // Parse error
  -32600, // Invalid request
  -32601, // Method not found
  INVALID_PARAMS,
  -32020, // Header mismatch
  -32021, // Missing client capability
  -32022, // Unsupported protocol version
  -32042, // URL elicitation required
]);

/**
 * The official SDKs also use "invalid params" after the tool has run: TypeScript's for a result that breaks a
 * schema, and Python's, in the last words here, for any validation that fails inside a handler.
 */
const AFTER_THE_TOOL =
  /Invalid (tools\/call|task creation) result|Output validation error|structured content|output schema|^Invalid request parameters$/i;

/** Whether a JSON-RPC error proves that the tool did nothing. */
export const isRefusal = (code: Json, words: string): boolean =>
  REFUSING_CODES.has(code) && !AFTER_THE_TOOL.test(words);

/**
 * Python's SDK reports a broken schema in the words of `jsonschema`. They are matched too, because a tool's own
 * error may also begin with "Input validation error".
 */
const SCHEMA_BROKEN =
  /^Input validation error: .*(is a required property$|is not (of type|one of|valid under)|does not match '|is too (long|short)$|than (or equal to )?the (min|max)imum of|properties are not allowed)/s;

/** Whether an `isError` result is one that an official SDK gives instead of running the tool. */
export function isRefusalBySdk(text: string, { tool, arguments: given }: McpRequest): boolean {
  // Errors quote arguments, so an agent could otherwise make a tool's own error look like the SDK's refusal.
  if (/validation error|Invalid arguments for tool|Unknown tool|MCP error/.test(JSON.stringify(given)))
    return false;
  const typeScript = text
    .replace(`MCP error ${INVALID_PARAMS}: `, '')
    .replace(/^Input validation error: /, '');
  const python = `Error executing tool ${tool}: `;
  return (
    typeScript.startsWith(`Invalid arguments for tool ${tool}: `) ||
    ['not found', 'disabled'].some((why) => text === `MCP error ${INVALID_PARAMS}: Tool ${tool} ${why}`) ||
    text === `Unknown tool: ${tool}` ||
    SCHEMA_BROKEN.test(text) ||
    (text.startsWith(python) && /^\d+ validation errors? for \w+Arguments\n/.test(text.slice(python.length)))
  );
}
