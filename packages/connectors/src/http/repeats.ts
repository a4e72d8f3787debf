import { mayBeRepeated } from '@countersign/core';
import type { HttpRequest } from './request.ts';

/** These refuse the credential or the form of a request, so a first arrival would have been refused too. */
const REFUSED_WHATEVER_THE_STATE = new Set([401, 406, 407, 411, 413, 414, 415, 417, 421, 426, 428, 431]);

/**
 * Whether this refusal of a write could be the answer to a proxy's repeat, after a first arrival that had its
 * effect. Targets say "that is done already" with nearly any status: GitHub with 405, others with 400 or 403.
 */
export const mayFollowEffect = (request: HttpRequest, status: number): boolean =>
  mayBeRepeated(request) && !REFUSED_WHATEVER_THE_STATE.has(status);
