import type { Refusal } from '../result.ts';
import type { JsonObject } from './json.ts';

/** How much of each end of a message `replyRefusing` reads. */
export const MESSAGE_END_BYTES = 2048;

const STRING = String.raw`"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*"`;
const MEMBER = String.raw`\s*${STRING}\s*:\s*(?:${STRING}|-?(?:0|[1-9]\d{0,14}))\s*`;
const LEADING = new RegExp(String.raw`^\s*\{((?:${MEMBER},)+)`);
const TRAILING = new RegExp(String.raw`((?:,${MEMBER}){1,3})\}\s*$`);

const PARSE_ERROR = -32700;

/** Only `params` can be large or nested, so a request's id and method lie at its ends. */
function envelopeOf(message: Uint8Array): JsonObject {
  const textOf = (bytes: Uint8Array) => new TextDecoder().decode(bytes);
  const leading = LEADING.exec(textOf(message.subarray(0, MESSAGE_END_BYTES)))?.[1] ?? '';
  const trailing = TRAILING.exec(textOf(message.subarray(-MESSAGE_END_BYTES)))?.[1] ?? '';
  try {
    return JSON.parse(`{${leading}"":0${trailing}}`) as JsonObject;
  } catch {
    return {};
  }
}

/**
 * The JSON-RPC reply to an MCP message that could not be taken, however large or broken it is. Its id is null if none
 * can be read. A tool call gets a result, since several clients hide the text of a protocol error from the model.
 */
export function replyRefusing(message: Uint8Array, refusal: Refusal): JsonObject {
  const { id = null, method } = envelopeOf(message);
  const { code } = refusal;
  if (id === null || method !== 'tools/call')
    return { jsonrpc: '2.0', id, error: { code: PARSE_ERROR, message: refusal.message } };
  const content = [{ type: 'text', text: `${code}: ${refusal.message} Nothing was proposed.` }];
  const _meta = { 'countersign/refusal': { code } };
  return { jsonrpc: '2.0', id, result: { resultType: 'complete', isError: true, content, _meta } };
}
