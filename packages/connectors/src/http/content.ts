import { brotliDecompressSync, gunzipSync, inflateSync } from 'node:zlib';
import { messageOf, parseReplyJson, type HttpFacts, type Json } from '@countersign/core';
import { codeOf } from '../answers.ts';
import { decodeText } from './charset.ts';
import type { Reply } from './exchange.ts';
import { factsOf } from './facts.ts';
import { findLongNumbers, type LongNumber } from './numbers.ts';
import { isJsonType } from './request.ts';

/** A reply that has been read. `value` is the best that can be had. */
export interface Content {
  readonly http: HttpFacts;
  readonly value: Json;
  /** The size of the body once it is expanded. */
  readonly sizeBytes?: number;
  readonly longNumbers?: readonly LongNumber[];
  /** How `value` falls short of what the target sent. It follows the words "its reply". */
  readonly flaw?: string;
  readonly detail?: string;
  /** The body, or a page of it, was lost on the way, so asking again may bring it. */
  readonly isLost?: boolean;
}

type Flaw = Required<Pick<Content, 'flaw'>> & Pick<Content, 'isLost' | 'detail'>;

export const TOO_LARGE = "is larger than the connection's max_reply";
const MAX_ENCODINGS = 2;
const EXPANDERS = new Map([
  ['gzip', gunzipSync],
  ['x-gzip', gunzipSync],
  ['deflate', inflateSync],
  ['br', brotliDecompressSync],
]);

function expand(body: Reply['body'], contentEncoding = '', maxOutputLength: number): Buffer | Flaw {
  if (body === 'too large') return { flaw: TOO_LARGE };
  if (body === 'cut off') return { flaw: 'was cut off', isLost: true };
  if (body.length === 0) return body;
  const names = (contentEncoding.toLowerCase().match(/[^\s,]+/g) ?? []).filter((name) => name !== 'identity');
  const expanders = names.flatMap((name) => EXPANDERS.get(name) ?? []);
  if (expanders.length < names.length || names.length > MAX_ENCODINGS) {
    return { flaw: 'is compressed in a way that cannot be read', detail: `It says ${contentEncoding}.` };
  }
  try {
    return expanders.reduceRight((bytes, expander) => expander(bytes, { maxOutputLength }), body);
  } catch (error) {
    if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') return { flaw: TOO_LARGE };
    return { flaw: 'could not be decompressed', isLost: true, detail: messageOf(error) };
  }
}

export function contentOf(reply: Reply, maxBytes: number): Content {
  const http = factsOf(reply);
  const { 'content-type': type, 'content-encoding': encoding } = http.headers;
  const bytes = expand(reply.body, encoding, maxBytes);
  if ('flaw' in bytes) return { http, value: null, ...bytes };
  const sizeBytes = bytes.length;
  const text = sizeBytes === 0 ? '' : decodeText(bytes, type);
  if (text === undefined)
    return { http, value: null, flaw: 'is not UTF-8 text, or text in a charset that it names' };
  // Many small servers send JSON with no content type, and an error inside it must not pass as mere text.
  const isJson = type === undefined ? /^\s*([[{]|null\s*$)/.test(text) : isJsonType(type);
  if (text === '' || !isJson) return { http, sizeBytes, value: text };
  const json = text.replace(/^\ufeff/, '');
  try {
    const value = parseReplyJson(json);
    return { http, sizeBytes, value, longNumbers: findLongNumbers(json, value) };
  } catch (error) {
    return { http, value: text, flaw: 'is not JSON that can be read exactly', detail: messageOf(error) };
  }
}
