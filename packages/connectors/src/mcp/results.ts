import { mapStrings, type Json, type JsonObject } from '@countersign/core';
import { RE2JS } from 're2js';
import { errorInsideText, failed, unknownIfWrite } from '../answers.ts';
import type { Answer } from '../connector.ts';
import { withoutAddresses } from '../reasons.ts';
import { isTooDenseToParse } from '../size.ts';
import { answerToSuccess } from '../success.ts';
import { isRefusal, isRefusalBySdk } from './refusals.ts';
import { dataOf, textBlock, textOf, type CallReply, type ToolResult } from './reply.ts';
import type { McpRequest } from './schema.ts';

/** Matches only at the start of the text, because the rest of an error may quote what the agent wrote. */
export const matches = (pattern: string | undefined, text: string): boolean =>
  pattern !== undefined && RE2JS.compile(pattern).matcher(text).lookingAt();

export const errorResult = (words: string): JsonObject => ({ content: [textBlock(words)], isError: true });

const keptOf = ({ content, structured, isError }: ToolResult): JsonObject => ({
  content,
  ...(isError && { isError }),
  ...(structured !== null && { structuredContent: structured }),
});

const INEXACT = 'Its reply cannot be carried exactly, and any structured content was left out.';

function answerToResult(reply: ToolResult, writes: boolean): Answer {
  if (writes && isTooDenseToParse(textOf(reply)))
    return unknownIfWrite(
      writes,
      'The tool answered, but its text has too many values to look for an error.',
    );
  // What a read returns as text may be a document that merely looks like an error.
  // Python's SDK wraps a tool's string in structured content, so the text may hold the error all the same.
  const isInText = writes && errorInsideText(textOf(reply)) !== undefined;
  const data = writes ? dataOf(isInText ? { ...reply, structured: null } : reply) : reply.structured;
  if (reply.flaw === undefined) return answerToSuccess(keptOf(reply), writes, data);
  const detail = reply.flaw;
  if (!writes) return { ...failed('target_error', "The tool's reply cannot be read exactly."), detail };
  const result = { content: [...reply.content, textBlock(INEXACT)] };
  return { ...answerToSuccess(result, writes, data), warnings: [INEXACT], detail };
}

function answerToError(text: string, result: Json, isRefused: boolean, call: CallFacts): Answer {
  const { request, writes, isResumed } = call;
  if (matches(request.absent_error, text))
    return { ...failed('not_found', 'The tool reported an error.'), result };
  // If the call was resumed, a refusal of its last round does not prove that the earlier rounds had no effect.
  if (matches(request.no_effect_error, text) || (isRefused && !isResumed)) {
    return { ...failed('target_refused', 'The tool refused the call.'), result };
  }
  const message = `The tool reported an error${writes ? ', which does not prove that it changed nothing' : ''}.`;
  return {
    ...unknownIfWrite(writes, message, 'target_refused'),
    result: mapStrings(result, withoutAddresses),
    detail: text,
  };
}

interface CallFacts {
  readonly request: McpRequest;
  readonly writes: boolean;
  /** The server had paused this call at least once. */
  readonly isResumed: boolean;
}

function answerByKind(reply: CallReply, call: CallFacts): Answer {
  const { request, writes, isResumed } = call;
  switch (reply.kind) {
    case 'result': {
      if (!reply.isError) return answerToResult(reply, writes);
      const text = textOf(reply);
      const kept = keptOf(reply.flaw === undefined ? reply : { ...reply, structured: null });
      return answerToError(text, kept, isRefusalBySdk(text, request), call);
    }
    case 'error':
      return answerToError(reply.words, errorResult(reply.words), isRefusal(reply.code, reply.words), call);
    case 'needs input':
      return unknownIfWrite(
        writes && isResumed,
        'The tool asks for input, which Countersign cannot give.',
        'target_refused',
      );
    case 'paused':
      return unknownIfWrite(writes, 'The tool kept putting off its answer.');
    case 'unreadable':
      return unknownIfWrite(writes, 'The call was sent, but its answer is not the result of a tool.');
  }
}

/** "Connection closed" and "request timed out", by which a relay says that it has lost track of a call. */
const LOST_BY_RELAY: readonly Json[] = [-32000, -32001];

const hasEnded = (reply: CallReply) =>
  reply.kind === 'result' || (reply.kind === 'error' && !LOST_BY_RELAY.includes(reply.code));

export function answerToReply(reply: CallReply, call: CallFacts): Answer {
  const answer = answerByKind(reply, call);
  return answer.outcome === 'unknown' && call.request.hold_after_error === false && hasEnded(reply)
    ? { ...answer, freesTarget: true }
    : answer;
}
