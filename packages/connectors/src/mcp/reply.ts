import { isUtf8 } from 'node:buffer';
import {
  isJsonArray,
  isJsonObject,
  messageOf,
  parseReplyJson,
  type Json,
  type JsonObject,
} from '@countersign/core';
import { specTypeSchemas } from '@modelcontextprotocol/client';
import { LastingError } from '../answers.ts';
import { findLongNumbers, type LongNumber } from '../http/numbers.ts';
import { isTooDenseToParse, tooManyValues } from '../size.ts';

export interface ToolResult {
  readonly kind: 'result';
  readonly isError: boolean;
  readonly content: readonly JsonObject[];
  /** Null if there is none. */
  readonly structured: Json;
  /** The result's other members, where a server may put a cursor. */
  readonly extras: JsonObject;
  readonly longNumbers: readonly LongNumber[];
  /** Why the reply cannot be carried exactly. */
  readonly flaw?: string;
}

/** What a server answered to one tool call. */
export type CallReply =
  | ToolResult
  | { readonly kind: 'error'; readonly code: Json; readonly words: string }
  /** The call is not finished, and goes on when it is sent again with this state. */
  | { readonly kind: 'paused'; readonly requestState: string }
  | { readonly kind: 'needs input' }
  | { readonly kind: 'unreadable' };

export const textBlock = (text: string): JsonObject => ({ type: 'text', text });

export const textOf = ({ content }: ToolResult): string =>
  content.flatMap(({ type, text }) => (type === 'text' ? [text as string] : [])).join('\n');

/** Many servers write null for what they leave out. A block that is still not valid is passed on as text. */
function blockOf(given: Json): JsonObject {
  if (typeof given === 'string') return textBlock(given);
  const { value } = specTypeSchemas.ContentBlock['~standard'].validate(withoutNulls(given)) as {
    value?: unknown;
  };
  return value === undefined
    ? textBlock(JSON.stringify(given))
    : (JSON.parse(JSON.stringify(value)) as JsonObject);
}

function withoutNulls(block: Json): Json {
  if (!isJsonObject(block)) return block;
  const members = Object.entries(block).filter(([, item]) => item !== null);
  return Object.fromEntries(members.map(([key, item]) => [key, key === '_meta' ? item : withoutNulls(item)]));
}

function parse(bytes: Buffer): { message: JsonObject; flaw?: string } {
  const text = bytes.toString();
  try {
    // The transport has counted its values.
    const message = parseReplyJson(text, Infinity) as JsonObject;
    return isUtf8(bytes) ? { message } : { message, flaw: 'It is not UTF-8.' };
  } catch (error) {
    return { message: JSON.parse(text) as JsonObject, flaw: messageOf(error) };
  }
}

function unfinished({ inputRequests, requestState }: JsonObject): CallReply {
  if (isJsonObject(inputRequests) && Object.keys(inputRequests).length > 0) return { kind: 'needs input' };
  return typeof requestState === 'string' ? { kind: 'paused', requestState } : { kind: 'unreadable' };
}

/** `bytes` are one JSON-RPC response. */
export function readCallReply(bytes: Buffer): CallReply {
  const { message, flaw } = parse(bytes);
  const { result, error } = message;
  if (isJsonObject(error)) {
    const words = typeof error.message === 'string' ? error.message : '';
    return { kind: 'error', code: error.code ?? null, words };
  }
  if (error != null || !isJsonObject(result)) return { kind: 'unreadable' };
  const { resultType, isError, content, structuredContent = null, ...extras } = result;
  if (resultType === 'input_required') return unfinished(result);
  // A task has only been begun.
  if ((resultType ?? 'complete') !== 'complete' || (content == null && extras.task != null)) {
    return { kind: 'unreadable' };
  }
  const blocks = isJsonArray(content) ? content : content == null ? [] : [content];
  return {
    kind: 'result',
    isError: Boolean(isError),
    content: blocks.map(blockOf),
    structured: structuredContent,
    extras,
    longNumbers: flaw === undefined ? findLongNumbers(bytes.toString(), message) : [],
    flaw,
  };
}

/** The structured content, or else the text if that is JSON, as it is from servers that predate the former. */
export function dataOf(result: ToolResult): Json {
  if (result.structured !== null) return result.structured;
  const text = textOf(result);
  if (isTooDenseToParse(text)) throw new LastingError(`The tool's text ${tooManyValues(text.length)}.`);
  try {
    return JSON.parse(text) as Json;
  } catch {
    return null;
  }
}
