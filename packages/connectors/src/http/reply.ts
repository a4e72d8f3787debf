import { messageOf, parseJson, type Json } from '@countersign/core';
import { codeOf, failed, inDoubt } from '../answers.ts';
import type { Answer, Observation, Send } from '../connector.ts';
import type { NoReply, Reply } from './exchange.ts';
import { isJsonType } from './request.ts';

const WARNING_HEADERS = ['Warning', 'Deprecation', 'Sunset'];
const REFUSAL_CODES: Readonly<Record<number, string>> = {
  401: 'target_unauthorized',
  403: 'target_unauthorized',
  404: 'not_found',
};

// Lenient decoding would give different states one text, and hide drift.
const utf8 = new TextDecoder('utf-8', { fatal: true });

/** `value` is the best that can be had, and `flaw` says how it falls short of what the target sent. */
interface Content {
  readonly value: Json;
  readonly flaw?: string;
  readonly detail?: string;
}

function contentOf({ headers, body }: Reply): Content {
  if (body === 'too large') return { value: null, flaw: "is larger than the connection's max_reply" };
  if (body === 'cut off') return { value: null, flaw: 'was cut off' };
  let text;
  try {
    text = utf8.decode(body);
  } catch {
    return { value: null, flaw: 'is not UTF-8 text' };
  }
  const type = headers['content-type'];
  const isJson = type === undefined ? /^\s*([[{]|null\s*$)/.test(text) : isJsonType(String(type));
  if (text === '' || !isJson) return { value: text };
  try {
    return { value: parseJson(text) };
  } catch (error) {
    return { value: text, flaw: 'is not JSON that can be read exactly', detail: messageOf(error) };
  }
}

export function observationOf(reply: Reply | NoReply): Observation {
  if ('error' in reply) {
    throw new Error(`The target did not answer: ${messageOf(reply.error)}`, { cause: reply.error });
  }
  if (reply.status === 404) return { value: null };
  if (reply.status >= 300) throw new Error(`The target answered ${reply.status}.`);
  const { value, flaw, detail = '' } = contentOf(reply);
  if (flaw !== undefined) throw new Error(`The target's reply ${flaw}. ${detail}`.trimEnd());
  if (value === null) {
    throw new Error(
      `The target answered ${reply.status} with null, which shows neither a state nor absence.`,
    );
  }
  const { etag } = reply.headers;
  return etag === undefined ? { value } : { value, tag: String(etag) };
}

function answerToSilence({ mayHaveLeft, error }: NoReply, writes: boolean): Answer {
  const code = codeOf(error);
  const cause = code === undefined ? '' : ` (${code})`;
  const answer = mayHaveLeft
    ? inDoubt(writes, `The request was sent, but no answer came${cause}.`, 'target_unreachable')
    : failed('target_unreachable', `The target could not be reached${cause}. Nothing was sent.`);
  return { ...answer, detail: messageOf(error) };
}

function answerToSuccess(reply: Reply, writes: boolean): Answer {
  const { value, flaw } = contentOf(reply);
  if (flaw === undefined) return { outcome: 'done', result: value === '' ? null : value };
  const message = `The target answered ${reply.status}, but its reply ${flaw}.`;
  if (!writes && value === null) return failed('target_error', message);
  return { outcome: 'done', result: value, warnings: [message] };
}

function answerToStatus(reply: Reply, { writes, precondition }: Send<unknown>): Answer {
  const { status } = reply;
  if (status < 300) return answerToSuccess(reply, writes);
  if (status === 412 && precondition != null) {
    return { outcome: 'stale', message: 'The target changed after it was checked, and refused the write.' };
  }
  if (status >= 400 && status < 500 && status !== 408) {
    const { value } = contentOf(reply);
    const code = REFUSAL_CODES[status] ?? 'target_refused';
    return {
      ...failed(code, `The target refused the request with ${status}.`),
      result: value === '' ? null : value,
    };
  }
  if (status >= 400) return inDoubt(writes, `The target answered ${status}.`);
  const message = `The target answered ${status}, and redirects are not followed.`;
  // Only these two ask for the same request again. The others are how many servers answer a finished write.
  return status === 307 || status === 308
    ? failed('target_unreachable', message)
    : inDoubt(writes, message, 'target_unreachable');
}

export function answerOf(reply: Reply | NoReply, send: Send<unknown>): Answer {
  if ('error' in reply) return answerToSilence(reply, send.writes);
  const answer = answerToStatus(reply, send);
  const notices = WARNING_HEADERS.flatMap((name) => {
    const value = reply.headers[name.toLowerCase()];
    return value === undefined ? [] : [`${name}: ${[value].flat().join(', ')}`];
  });
  return notices.length === 0 ? answer : { ...answer, warnings: [...(answer.warnings ?? []), ...notices] };
}
