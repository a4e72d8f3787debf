import { messageOf, parseJson, type Json } from '@countersign/core';
import { ProtocolError, SdkHttpError, type CallToolResult } from '@modelcontextprotocol/client';
import { RE2JS } from 're2js';
import { failed, inDoubt } from '../answers.ts';
import type { Answer } from '../connector.ts';
import { STREAM_LOST } from './http-transport.ts';
import type { McpRequest } from './type.ts';

const matches = (pattern: string | undefined, text: string): boolean =>
  pattern !== undefined && RE2JS.compile(pattern).matcher(text).find();

const textOf = ({ content }: CallToolResult): string =>
  content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');

/** The SDK has already parsed the message, so this can only refuse integers that were too large for it. */
const exactCopy = (value: unknown): Json => parseJson(JSON.stringify(value));

/** The message of a JSON-RPC error. Undefined if the failure was on the way. */
export function wordsOfServer(error: unknown): string | undefined {
  return error instanceof ProtocolError && !error.message.includes(STREAM_LOST.message)
    ? error.message
    : undefined;
}

/** A JSON-RPC error proves no more than `isError` does: a server may raise either after the tool has run. */
export function asErrorResult(error: unknown): CallToolResult {
  const text = wordsOfServer(error);
  if (text === undefined) throw error;
  return { isError: true, content: [{ type: 'text', text }] };
}

export function observedIn(result: CallToolResult, request: McpRequest): Json {
  const text = textOf(result);
  if (result.isError) {
    if (matches(request.absent_error, text)) return null;
    throw new Error(`The tool ${request.tool} reported an error: ${text}`);
  }
  const attachments = result.content.filter((block) => block.type !== 'text');
  return exactCopy({ text, structured: result.structuredContent ?? null, attachments });
}

function keptOf({ content, structuredContent, isError }: CallToolResult): {
  result: Json;
  warnings?: string[];
} {
  const blocks = JSON.parse(JSON.stringify({ content, isError: isError || undefined })) as Record<
    string,
    Json
  >;
  if (structuredContent === undefined) return { result: blocks };
  try {
    return { result: { ...blocks, structuredContent: exactCopy(structuredContent) } };
  } catch {
    return {
      result: blocks,
      warnings: ['The structured content cannot be carried exactly, and was left out.'],
    };
  }
}

export function answerToResult(result: CallToolResult, request: McpRequest, writes: boolean): Answer {
  if (!result.isError) return { outcome: 'done', ...keptOf(result) };
  const text = textOf(result);
  if (writes && !matches(request.no_effect_error, text)) {
    const message = 'The tool reported an error, which does not prove that it changed nothing.';
    return { outcome: 'unknown', message, detail: text };
  }
  const code = matches(request.absent_error, text) ? 'not_found' : 'target_refused';
  return { ...failed(code, 'The tool reported an error.'), ...keptOf(result) };
}

export function answerToFailure(
  error: unknown,
  { sent, writes }: { sent: boolean; writes: boolean },
): Answer {
  const detail = messageOf(error);
  const status = error instanceof SdkHttpError ? error.status : 0;
  if (status >= 400 && status < 500 && status !== 408) {
    const code = status === 401 || status === 403 ? 'target_unauthorized' : 'target_refused';
    return { ...failed(code, `The MCP server refused the request with ${status}.`), detail };
  }
  if (!sent)
    return { ...failed('target_unreachable', 'The MCP server is not ready. Nothing was sent.'), detail };
  return {
    ...inDoubt(writes, 'The call was sent, but no usable answer came.', 'target_unreachable'),
    detail,
  };
}
