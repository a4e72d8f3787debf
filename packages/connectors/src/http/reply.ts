import { messageOf, parseJson, type Json } from '@countersign/core';
import type { Observation } from '../connector.ts';
import type { NoReply, Reply } from './exchange.ts';
import { isJsonType } from './request.ts';

// Lenient decoding would give different states one text, and hide drift.
const utf8 = new TextDecoder('utf-8', { fatal: true });

/** `value` is the best that can be had, and `flaw` says how it falls short of what the target sent. */
interface Content {
  readonly value: Json;
  readonly flaw?: string;
  readonly detail?: string;
}

export function contentOf({ headers, body }: Reply): Content {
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
