import { EXPIRY, type EndWaiting } from './policy-commands.ts';
import type { Proposal } from './proposal.ts';
import type { Change } from './review.ts';

/** What becomes of a waiting proposal: it must end now, or it may wait until a deadline. */
export type EndingOrDeadline =
  { readonly ending: EndWaiting['ending'] } | { readonly ending?: undefined; readonly deadlineMs: number };

/** `drift` says how the action differs from the one that was shown. */
export const endingOfRedefined = (drift: readonly Change[]): EndWaiting['ending'] => ({
  status: 'stale',
  code: 'stale',
  message:
    'This action has changed since it was proposed, so nothing was done. Propose again with `revises`.',
  drift,
});

/** `expiresInMs` is what the rules allow now. An edit can shorten a proposal's life, but never lengthen it. */
export function endingOrDeadlineOf(
  { proposedAtMs, askedAgain, expiresAtMs = Infinity }: Proposal,
  nowMs: number,
  expiresInMs = Infinity,
): EndingOrDeadline {
  const deadlineMs = Math.min(expiresAtMs, (askedAgain?.timeMs ?? proposedAtMs) + expiresInMs);
  return nowMs >= deadlineMs ? { ending: { status: 'expired', ...EXPIRY } } : { deadlineMs };
}

export const wasEndedByEdit = ({ explanation }: Pick<Proposal, 'explanation'>): boolean =>
  explanation?.drift?.some(({ path }) => /^action(\.|$)/.test(path)) ?? false;
