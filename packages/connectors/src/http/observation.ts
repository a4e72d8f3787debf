import { isJsonArray, messageOf, type HttpFacts } from '@countersign/core';
import { AccessError } from '../access/errors.ts';
import { errorInside, LastingError } from '../answers.ts';
import type { Observation } from '../connector.ts';
import { describeTlsFault } from '../network.ts';
import type { ContentResult } from './content.ts';
import { isRateLimit } from './facts.ts';
import { findPartialLists, hasNextPageHeader } from './partial.ts';
import type { HttpRequest } from './request.ts';

const TRANSIENT_STATUSES = new Set([408, 409, 423, 425, 499]);

const isTransient = (http: HttpFacts) =>
  http.status >= 500 || TRANSIENT_STATUSES.has(http.status) || isRateLimit(http);

/** What a reply shows by default. The resolver asks the step's own conditions afterwards. */
export function observationOf(request: HttpRequest, reply: ContentResult): Observation {
  if (!reply.ok) {
    const cause = reply.reason.error;
    if (cause instanceof AccessError) throw cause;
    const why = describeTlsFault(cause, 'the target') ?? messageOf(cause);
    throw new Error(`The target did not answer: ${why}`, { cause });
  }
  const { http, value, longNumbers, flaw, isLost, detail = '' } = reply.value;
  const answered = `The target answered ${http.status}`;
  if (http.status === 404 || http.status === 410) return { value: null, http };
  if (http.status >= 300)
    return { value, http, problem: `${answered}.`, isProblemLasting: !isTransient(http) };
  if (flaw !== undefined) {
    throw new (isLost ? Error : LastingError)(`The target's reply ${flaw}. ${detail}`.trimEnd());
  }
  if (value === null) {
    const problem = `${answered} with null, which shows neither a state nor absence.`;
    return { value, http, problem, isProblemLasting: true };
  }
  const error = errorInside(value);
  const problem =
    (error && `${answered}, but in its reply ${error}.`) ??
    (http.status === 202 ? `${answered}, so it has not worked out its reply yet.` : undefined);
  const isFirstPage = isJsonArray(value) && !('link' in http.headers) && hasNextPageHeader(http.headers);
  const partial = request.one_page ? undefined : isFirstPage ? [''] : findPartialLists(value);
  return { value, http, tag: http.headers.etag, problem, partial, longNumbers };
}
