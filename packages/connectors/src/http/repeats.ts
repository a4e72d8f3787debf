import { mayBeRepeated } from '@countersign/core';
import type { HttpRequest } from './request.ts';

/**
 * These statuses refuse the credential or the form of a request, so an earlier copy would have been refused too.
 */
const REFUSED_WHATEVER_THE_STATE = new Set([401, 406, 407, 411, 413, 414, 415, 417, 421, 426, 428, 431]);

/**
 * Whether this refusal could be the target's answer to a copy that a proxy resent, after the first copy took
 * effect. Targets say "that is done already" with nearly any status: GitHub with 405, others with 400 or 403.
 */
export const mayFollowEffect = (request: HttpRequest, status: number): boolean =>
  mayBeRepeated(request) && !REFUSED_WHATEVER_THE_STATE.has(status);
