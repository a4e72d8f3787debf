import { fail, messageOf, ok, type Result } from '@countersign/core';
import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import { shorten } from './errors.ts';

const MAX_CACHED_PATTERNS = 500;
const MAX_CAUSE_CHARS = 120;

const cache = new LRUCache<string, RE2JS>({ max: MAX_CACHED_PATTERNS });

/** Compiles a pattern that runs in linear time, or says why there can be none. */
export function compilePattern(pattern: string): Result<RE2JS, string> {
  try {
    const compiled = cache.get(pattern) ?? RE2JS.compile(pattern);
    cache.set(pattern, compiled);
    return ok(compiled);
  } catch (error) {
    if (/\(\?<?[=!]/.test(pattern)) return fail('RE2 has no lookahead or lookbehind');
    if (/\\[1-9k]/.test(pattern)) return fail('RE2 has no backreferences');
    const cause = shorten(messageOf(error).replace('error parsing regexp: ', ''), MAX_CAUSE_CHARS);
    return fail(cause.includes('repeat count') ? `${cause} (RE2 counts to at most 1000)` : cause);
  }
}
