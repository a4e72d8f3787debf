import type { HttpFacts } from '@countersign/core';
import type { Reply } from './exchange.ts';

/**
 * A reply's status and headers. `Set-Cookie` is left out: it is a credential that we could not recognise and
 * remove later.
 */
export function factsOf({ status, headers }: Omit<Reply, 'body'>): HttpFacts {
  const kept = Object.entries(headers).flatMap(([name, value]): [string, string][] =>
    value === undefined || name === 'set-cookie' ? [] : [[name, [value].flat().join(', ')]],
  );
  return { status, headers: Object.fromEntries(kept) };
}

export function isRateLimit({ status, headers }: HttpFacts): boolean {
  if (status === 429) return true;
  return status === 403 && ('retry-after' in headers || headers['x-ratelimit-remaining'] === '0');
}

const SECONDS = /^\d{1,10}(\.\d+)?$/;

/** Every form of an HTTP date is in GMT, though the oldest does not say so. */
const parseHttpDateMs = (text = '') =>
  /^[a-z]{3}.+\d\d:\d\d:\d\d/i.test(text) ? Date.parse(text.endsWith('GMT') ? text : `${text} GMT`) : NaN;

/** How long the target asks us to wait. A date is measured on the target's own clock, where it gives that. */
export function retryAfterMsOf({ headers }: HttpFacts, nowMs: number): number | undefined {
  const { 'retry-after': after, 'x-ratelimit-remaining': remaining, 'x-ratelimit-reset': reset } = headers;
  if (after !== undefined && SECONDS.test(after)) return Math.ceil(Number(after) * 1000);
  // GitHub gives the reset in seconds since 1970. Others give seconds from now, which are far fewer digits.
  const resetsAtMs = remaining === '0' && /^\d{10}$/.test(reset ?? '') ? Number(reset) * 1000 : NaN;
  const waitMs = (parseHttpDateMs(after) || resetsAtMs) - (parseHttpDateMs(headers.date) || nowMs);
  return Number.isNaN(waitMs) ? undefined : Math.max(0, waitMs);
}

/** What the headers say beside the outcome. Kubernetes announces its deprecations in `Warning`. */
export function remarksOf({ headers }: HttpFacts): { warnings: string[]; notices: string[] } {
  const lines = ['Warning', 'Deprecation', 'Sunset'].flatMap((name) => {
    const value = headers[name.toLowerCase()];
    return value === undefined ? [] : [`${name}: ${value}`];
  });
  const isNotice = (line: string) => /^Sunset|deprecat/i.test(line);
  return { warnings: lines.filter((line) => !isNotice(line)), notices: lines.filter(isNotice) };
}
