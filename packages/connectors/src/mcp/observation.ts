import { isJsonArray, isJsonObject, type Json } from '@countersign/core';
import type { Observation } from '../connector.ts';
import { observationOfSuccess } from '../success.ts';
import { dataOf, textOf, type CallReply } from './reply.ts';
import { matches } from './results.ts';
import type { McpRequest } from './type.ts';

const CURSOR = /^next_?(cursor|page|page_?token|token)$/i;
const MORE = /^has_?(more|next_?page)$/i;
/** What a decoder leaves in place of bytes that it could not read. */
const LOST_BYTES = /[\uFFFD\p{Surrogate}]/u;

/** The member by which a reply says that more pages follow. The items of a list are not asked. */
function nextPageIn(value: Json): string | undefined {
  if (!isJsonObject(value)) return undefined;
  const members = Object.entries(value);
  const flag = members.find(([key, item]) => MORE.test(key) && typeof item === 'boolean');
  // Some lists give a cursor on their last page too, and then say that it is the last.
  const [key, follows] = flag ?? members.find(([name, item]) => CURSOR.test(name) && item) ?? [];
  return follows ? key : members.map(([, item]) => nextPageIn(item)).find(Boolean);
}

function hasLostBytes(value: Json): boolean {
  if (typeof value === 'string') return LOST_BYTES.test(value);
  if (isJsonArray(value)) return value.some(hasLostBytes);
  return isJsonObject(value) && Object.entries(value).some(hasLostBytes);
}

export function observationOf(reply: CallReply, request: McpRequest): Observation {
  const { tool, allow = [] } = request;
  if (reply.kind !== 'result' && reply.kind !== 'error') throw new Error(`The tool ${tool} gave no result.`);
  const text = reply.kind === 'error' ? reply.words : textOf(reply);
  if (reply.kind === 'error' || reply.isError) {
    if (matches(request.absent_error, text)) return { value: null };
    throw new Error(`The tool ${tool} reported an error: ${text}`);
  }
  if (reply.flaw !== undefined) throw new Error(`The reply of ${tool} cannot be read exactly. ${reply.flaw}`);
  const { structured, content, extras } = reply;
  const value = { text, structured, attachments: content.filter(({ type }) => type !== 'text') };
  const nextPage = nextPageIn(extras) ?? nextPageIn(dataOf(reply));
  if (nextPage !== undefined && !allow.includes('first_page')) {
    throw new Error(
      `The tool ${tool} gave only a first page (${nextPage}). Ask it for more, or say "allow: [first_page]".`,
    );
  }
  if (hasLostBytes(value) && !allow.includes('lossy_text')) {
    throw new Error(
      `The text from ${tool} holds U+FFFD or broken Unicode, so the server has probably lost bytes that are not UTF-8. If that cannot matter, say "allow: [lossy_text]".`,
    );
  }
  return observationOfSuccess(value, structured);
}
