import { brotliDecompressSync, gunzipSync, inflateSync } from 'node:zlib';
import {
  countValues,
  fail,
  ok,
  type Result,
  messageOf,
  parseReplyJson,
  type HttpFacts,
  type Json,
} from '@countersign/core';
import { codeOf } from '../answers.ts';
import { weightOfBytes } from '../reply-room.ts';
import { maxValuesWithin, tooManyValues } from '../size.ts';
import { decodeText } from './charset.ts';
import type { NoReply, Reply } from './exchange.ts';
import { factsOf } from './facts.ts';
import { findLongNumbers, type LongNumber } from './numbers.ts';
import { isJsonType } from './request.ts';

/** A reply whose body has been read. If `flaw` is set, `value` is only as much as could be read. */
export interface Content {
  readonly http: HttpFacts;
  readonly value: Json;
  /** The size of the body once it is expanded. */
  readonly sizeBytes?: number;
  readonly valueCount?: number;
  readonly longNumbers?: readonly LongNumber[];
  /** Why `value` is not exactly what the target sent. It completes a sentence that begins "its reply". */
  readonly flaw?: string;
  readonly detail?: string;
  /** The body, or a page of it, was lost on the way, so asking again may bring it. */
  readonly isLost?: boolean;
  /** The body came whole, but holds too many values to be parsed. */
  readonly isUnread?: boolean;
}

/** What came of one request: a reply of any status, or none. */
export type ContentResult = Result<Content, NoReply>;

type Flaw = Required<Pick<Content, 'flaw'>> & Pick<Content, 'isLost' | 'detail'>;

export const TOO_LARGE = "is larger than the connection's max_reply";
const MAX_ENCODINGS = 2;
const EXPANDERS = new Map([
  ['gzip', gunzipSync],
  ['x-gzip', gunzipSync],
  ['deflate', inflateSync],
  ['br', brotliDecompressSync],
]);

function expand(body: Reply['body'], contentEncoding = '', maxOutputLength: number): Result<Buffer, Flaw> {
  if (!body.ok)
    return fail(body.reason === 'too large' ? { flaw: TOO_LARGE } : { flaw: 'was cut off', isLost: true });
  if (body.value.length === 0) return body;
  const names = (contentEncoding.toLowerCase().match(/[^\s,]+/g) ?? []).filter((name) => name !== 'identity');
  const expanders = names.flatMap((name) => EXPANDERS.get(name) ?? []);
  if (expanders.length < names.length || names.length > MAX_ENCODINGS) {
    return fail({
      flaw: 'is compressed in a way that cannot be read',
      detail: `It says ${contentEncoding}.`,
    });
  }
  try {
    return ok(expanders.reduceRight((bytes, expander) => expander(bytes, { maxOutputLength }), body.value));
  } catch (error) {
    if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') return fail({ flaw: TOO_LARGE });
    return fail({ flaw: 'could not be decompressed', isLost: true, detail: messageOf(error) });
  }
}

/** A compressed reply is expanded to be weighed, and again to be read, so that it waits for room as it came. */
export function weightOfReply({ body, headers }: Reply, maxBytes: number): number {
  const expanded = expand(body, headers['content-encoding']?.toString(), maxBytes);
  return expanded.ok ? weightOfBytes(expanded.value, maxValuesWithin(maxBytes)) : 0;
}

export function contentOf(reply: Reply, maxBytes: number): Content {
  const http = factsOf(reply);
  const { 'content-type': type, 'content-encoding': encoding } = http.headers;
  const expanded = expand(reply.body, encoding, maxBytes);
  if (!expanded.ok) return { http, value: null, ...expanded.reason };
  const bytes = expanded.value;
  const sizeBytes = bytes.length;
  const text = sizeBytes === 0 ? '' : decodeText(bytes, type);
  if (text === undefined)
    return { http, value: null, flaw: 'is not UTF-8 text, or text in a charset that it names' };
  // Many small servers send JSON with no content type. Read as text, it would have no fields for `bind` or a
  // condition, and an error inside it would pass for a successful read.
  const isJson = type === undefined ? /^\s*([[{]|null\s*$)/.test(text) : isJsonType(type);
  if (text === '' || !isJson) return { http, sizeBytes, value: text };
  const json = text.replace(/^\ufeff/, '');
  const [valueCount, maxValues] = [countValues(json), maxValuesWithin(maxBytes)];
  if (valueCount > maxValues) return { http, value: null, flaw: tooManyValues(maxBytes), isUnread: true };
  try {
    const value = parseReplyJson(json, maxValues);
    return { http, sizeBytes, valueCount, value, longNumbers: findLongNumbers(json, value) };
  } catch (error) {
    return { http, value: text, flaw: 'is not JSON that can be read exactly', detail: messageOf(error) };
  }
}
