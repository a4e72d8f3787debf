import { isJsonArray, isJsonObject, type Json } from '@countersign/core';
import { LastingError } from '../answers.ts';
import type { Observation } from '../connector.ts';
import { findPartialLists } from '../http/partial.ts';
import { describeErrorInside } from '../success.ts';
import { dataOf, textOf, type CallReply, type ToolResult } from './reply.ts';
import { matches } from './results.ts';
import type { McpRequest } from './schema.ts';

/** What a decoder leaves in place of bytes that it could not read. */
const LOST_BYTES = /[\uFFFD\p{Surrogate}]/u;

/** The places in an observation that hold only a part of a list. */
function partialIn(reply: ToolResult): string[] {
  const data = dataOf(reply);
  // MCP's own `nextCursor` marks the whole reply as incomplete, even if the items are in its text.
  if ([reply.extras, data].some((part) => isJsonObject(part) && part.nextCursor)) {
    return ['text', 'structured', 'attachments'];
  }
  const places = findPartialLists(data, 'structured');
  // The text is the same data again.
  return places.length > 0 ? [...places, 'text'] : [];
}

function hasReplacedBytes(value: Json): boolean {
  if (typeof value === 'string') return LOST_BYTES.test(value);
  if (isJsonArray(value)) return value.some(hasReplacedBytes);
  return isJsonObject(value) && Object.entries(value).some(hasReplacedBytes);
}

export function observationOf(reply: CallReply, request: McpRequest): Observation {
  const { tool } = request;
  if (reply.kind !== 'result' && reply.kind !== 'error')
    throw new LastingError(`The tool ${tool} gave no result.`);
  const text = reply.kind === 'error' ? reply.words : textOf(reply);
  if (reply.kind === 'error' || reply.isError) {
    if (matches(request.absent_error, text)) return { value: null };
    throw new Error(`The tool ${tool} reported an error: ${text}`);
  }
  if (reply.flaw !== undefined)
    throw new LastingError(`The reply of ${tool} cannot be read exactly. ${reply.flaw}`);
  const { structured, content, longNumbers } = reply;
  const value = { text, structured, attachments: content.filter(({ type }) => type !== 'text') };
  if (!request.lossy_text && hasReplacedBytes(value)) {
    throw new LastingError(
      `The text from ${tool} holds U+FFFD or broken Unicode, so the server has probably lost bytes that are not UTF-8. If that cannot matter, give the step "lossy_text: true".`,
    );
  }
  return {
    value,
    // Plain text does not prove the write, since it may say "no such refund". It does once the step's
    // `absent_error` tells us how the tool reports absence.
    searched: dataOf(reply) ?? request.absent_error !== undefined,
    problem: describeErrorInside(structured),
    partial: request.one_page ? [] : partialIn(reply),
    longNumbers,
  };
}
