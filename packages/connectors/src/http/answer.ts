import { messageOf, type HttpFacts, type Json } from '@countersign/core';
import { answerToAccessError } from '../access/errors.ts';
import { codeOf, errorInside, errorInsideText, failed, unknownIfWrite, notSent } from '../answers.ts';
import type { Answer, Send } from '../connector.ts';
import { describeTlsFault } from '../network.ts';
import type { Content, ContentResult } from './content.ts';
import type { NoReply } from './exchange.ts';
import { isRateLimit, remarksOf, retryAfterMsOf } from './facts.ts';
import { mayFollowEffect } from './repeats.ts';
import type { HttpRequest } from './request.ts';

type Sent = Pick<Send, 'writes' | 'precondition' | 'idempotent'>;

const REFUSAL_CODES: Readonly<Record<number, string>> = {
  401: 'target_unauthorized',
  403: 'target_unauthorized',
  404: 'not_found',
  410: 'not_found',
};

function answerToNoReply({ mayHaveBeenSent, error }: NoReply, writes: boolean): Answer {
  const code = codeOf(error);
  const cause = code === undefined ? '' : ` (${code})`;
  const why = describeTlsFault(error, 'the target') ?? `The target could not be reached${cause}.`;
  const answer = mayHaveBeenSent
    ? unknownIfWrite(writes, `The request was sent, but no answer came${cause}.`, 'target_unreachable')
    : (answerToAccessError(error) ?? notSent(`${why} Nothing was sent.`));
  return { detail: messageOf(error), ...answer };
}

function answerToSuccess({ http, flaw, isLost, isUnread }: Content, result: Json, writes: boolean): Answer {
  const { status } = http;
  const error = errorInside(result) ?? (writes ? errorInsideText(result) : undefined);
  if (error !== undefined)
    return unknownIfWrite(writes, `The target answered ${status}, but in its reply ${error}.`);
  if (status === 202) {
    const message = 'The target answered 202: it has taken the request, and has not carried it out yet.';
    return writes ? { outcome: 'accepted', message } : failed('target_error', message);
  }
  if (flaw === undefined) return { outcome: 'done', result };
  const message = `The target answered ${status}, but its reply ${flaw}.`;
  // The lost or unread part of a 200's body may have held a refusal.
  if ((status === 200 && (isLost || isUnread)) || (!writes && result === null))
    return unknownIfWrite(writes, message);
  return { outcome: 'done', result, warnings: [message] };
}

/** Whether a status other than 2xx proves neither that the request had an effect nor that it had none. */
function leavesOutcomeUnknown(status: number, { idempotent }: Sent): boolean {
  // Only these two redirects ask for the same request again. The others are how many servers answer a finished write.
  if (status < 400) return status !== 307 && status !== 308;
  // 499 is "cancelled". Under an idempotency key, 409 may mean that a request with this key is still under way.
  return status >= 500 || status === 408 || status === 499 || (status === 409 && idempotent === true);
}

function answerToRefusal(http: HttpFacts, { precondition }: Sent) {
  const { status } = http;
  if (isRateLimit(http)) {
    const retryAfterMs = retryAfterMsOf(http, Date.now());
    const message = `The target answered ${status}: its rate limit has been reached.`;
    const wait = retryAfterMs !== undefined && { retryAfterMs };
    return { outcome: 'deferred', code: 'rate_limited', message, ...wait } as const;
  }
  if (status === 412 && precondition != null) {
    return {
      outcome: 'stale',
      message: 'The target changed after it was checked, and refused the write.',
    } as const;
  }
  return status < 400
    ? failed('target_unreachable', redirected(status))
    : failed(REFUSAL_CODES[status] ?? 'target_refused', `The target refused the request with ${status}.`);
}

const redirected = (status: number) => `The target answered ${status}, and redirects are not followed.`;

function answerToOtherStatus(request: HttpRequest, http: HttpFacts, sent: Sent): Answer {
  const { status } = http;
  if (leavesOutcomeUnknown(status, sent)) {
    return status < 400
      ? unknownIfWrite(sent.writes, redirected(status), 'target_unreachable')
      : unknownIfWrite(sent.writes, `The target answered ${status}.`);
  }
  const refusal = answerToRefusal(http, sent);
  return sent.writes && mayFollowEffect(request, status) ? { mayFollowEffect: true, ...refusal } : refusal;
}

/** What a reply means by default. The executor asks the step's own `done_when` and `failed_when` afterwards. */
export function answerOf(request: HttpRequest, reply: ContentResult, sent: Sent): Answer {
  if (!reply.ok) return answerToNoReply(reply.reason, sent.writes);
  const { http, value } = reply.value;
  const result = value === '' ? null : value;
  const answer =
    http.status < 300
      ? answerToSuccess(reply.value, result, sent.writes)
      : answerToOtherStatus(request, http, sent);
  const { warnings, notices } = remarksOf(http);
  return {
    http,
    result,
    ...answer,
    ...(warnings.length > 0 && { warnings: [...(answer.warnings ?? []), ...warnings] }),
    ...(notices.length > 0 && { notices }),
  };
}
