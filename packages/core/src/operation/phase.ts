import { hadNoEffect, isWaiting, type Outcome, type Status } from './proposal.ts';

/** What has happened to the target so far. Any status that does not rule an effect out leaves it unknown. */
export function outcomeOf(status: Status): Outcome | 'partial' {
  if (status === 'executed') return 'done';
  if (status === 'partial') return 'partial';
  return isWaiting(status) || hadNoEffect(status) ? 'none' : 'unknown';
}

/** The few cases that a model must tell apart, over MCP or through the client's tools. */
type Phase = 'waiting' | 'needs_approval' | 'approved' | 'running' | 'unknown' | 'done' | 'no_effect';

/**
 * `outcome` and `final` are tested before `status`, because they also reflect a revision that the caller may not see.
 */
export function phaseOf(shown: {
  readonly status: string;
  readonly final: boolean;
  readonly outcome: Outcome | 'partial';
}): Phase {
  const { status, final, outcome } = shown;
  if (outcome === 'done') return 'done';
  // Some of the plan was done, so it must pass neither for done nor for having had no effect.
  if (outcome === 'partial') return 'unknown';
  if (outcome === 'unknown') return status === 'unknown' ? 'unknown' : 'running';
  if (final) return 'no_effect';
  if (status === 'pending') return 'needs_approval';
  return status === 'approved' ? 'approved' : 'waiting';
}
