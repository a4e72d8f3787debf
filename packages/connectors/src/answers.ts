import { isJsonArray, isJsonObject, type Json } from '@countersign/core';
import type { Answer } from './connector.ts';
import { isTooDenseToParse } from './size.ts';

/** A look-up failed for a reason that asking again will not change, such as a reply that cannot be read. */
export class LastingError extends Error {}

export const failed = (code: string, message: string): Answer & { outcome: 'failed' } => ({
  outcome: 'failed',
  code,
  message,
});

/**
 * The answer when the target may have acted on the request. A write is then `unknown`. A read has no effect, so it
 * simply failed.
 */
export const unknownIfWrite = (writes: boolean, message: string, code = 'target_error'): Answer =>
  writes ? { outcome: 'unknown', message } : failed(code, message);

/** The code of a system error, such as `ENOENT`. Unlike its message, it names no address. */
export function codeOf(error: unknown): string | undefined {
  const code = typeof error === 'object' && error !== null && 'code' in error ? error.code : undefined;
  return typeof code === 'string' ? code : undefined;
}

/** The answer when not one byte of the request was sent. The executor may try it again. */
export const notSent = (message: string, code = 'target_unreachable'): Answer & { outcome: 'deferred' } => ({
  outcome: 'deferred',
  code,
  message,
});

const isFilled = (value: Json | undefined) =>
  isJsonObject(value)
    ? Object.keys(value).length > 0
    : isJsonArray(value)
      ? value.length > 0
      : Boolean(value);

/**
 * Slack's Web API, GraphQL and many others report an error inside a successful reply. If this reply does, the
 * result says how.
 */
export function errorInside(value: Json | undefined): string | undefined {
  if (!isJsonObject(value)) return undefined;
  const flag = ['ok', 'success'].find((name) => value[name] === false);
  if (flag) return `\`${flag}\` is false`;
  return isFilled(value.errors) ? '`errors` is not empty' : undefined;
}

/**
 * As `errorInside`, for the reply to a write that came as text. Some servers label JSON as plain text, and that
 * must not turn a refusal into a success.
 */
export function errorInsideText(text: Json | undefined): string | undefined {
  if (typeof text !== 'string' || !/^\s*\{/.test(text)) return undefined;
  if (isTooDenseToParse(text)) return 'there are too many values to look for an error';
  try {
    return errorInside(JSON.parse(text) as Json);
  } catch {
    return undefined;
  }
}
