// The rules behind the overview's figures. The search indexes only store and count what these say.
import type { Operation, Proposal } from './proposal.ts';

const HOUR_MS = 3_600_000;

export const PERIOD_NAMES = ['day', 'week', 'month'] as const;
export type PeriodName = (typeof PERIOD_NAMES)[number];

const STEPS: Readonly<Record<PeriodName, Omit<Period, 'sinceMs'>>> = {
  day: { stepMs: HOUR_MS, steps: 24 },
  week: { stepMs: 6 * HOUR_MS, steps: 28 },
  month: { stepMs: 24 * HOUR_MS, steps: 30 },
};

/** A span of time that ends now, in equal steps. */
export interface Period {
  readonly sinceMs: number;
  readonly stepMs: number;
  readonly steps: number;
}

/** Steps are counted back from now, and not from a full hour, so that a day is the whole of the last 24 hours. */
export function periodEndingAt(name: PeriodName, nowMs: number): Period {
  const { stepMs, steps } = STEPS[name];
  return { sinceMs: nowMs - steps * stepMs, stepMs, steps };
}

export const DECIDERS = ['person', 'policy'] as const;
export type Decider = (typeof DECIDERS)[number];

/** The first answer that a proposal got. What a limit, a stop or an operator does afterwards is no second one. */
export interface FirstDecision {
  /** `policy` includes the action's checks, and a standing approval that policy applied. */
  readonly by: Decider;
  readonly atMs: number;
}

/**
 * An edit keeps the tokens of the proposal that it replaces, and adds the editor's unless that is among them. An agent's
 * own revision has only the agent's. Tokens are public, so the answer is the same after the editors' names are erased.
 */
export function isEditOf(
  earlier: Pick<Proposal, 'facts'>,
  later: Pick<Proposal, 'facts'>,
  wasEarlierAnEdit: boolean,
): boolean {
  const [before, after] = [earlier.facts.tokenIds, later.facts.tokenIds];
  return (
    before.every((id, place) => after[place] === id) && (after.length > before.length || wasEarlierAnEdit)
  );
}

function firstDecisionOf(proposal: Proposal, wasEdited: boolean): FirstDecision | undefined {
  const { status, approval, votes, updatedAtMs } = proposal;
  // A step was decided with its plan, unless people were asked about it again.
  if (proposal.facts.step && votes.length === 0 && status !== 'rejected') return undefined;
  if (approval) return { by: votes.length > 0 ? 'person' : 'policy', atMs: approval.timeMs };
  if (status === 'denied') return { by: 'policy', atMs: updatedAtMs };
  const isByPerson = status === 'rejected' || (status === 'superseded' && wasEdited);
  return isByPerson ? { by: 'person', atMs: updatedAtMs } : undefined;
}

/**
 * For each proposal of an operation: who approved, allowed, denied, rejected or edited it, and when. Undefined for one
 * that still waits, or that lapsed or was withdrawn or revised by its agent while it did.
 */
export function firstDecisionsOf(operation: Operation): (FirstDecision | undefined)[] {
  let wasEdited = false;
  return operation.map((proposal, place) => {
    const next = operation[place + 1];
    wasEdited = next !== undefined && isEditOf(proposal, next, wasEdited);
    return firstDecisionOf(proposal, wasEdited);
  });
}

/** Of an even number of values, this is halfway between the middle two. */
export function medianOf(ascending: readonly number[]): number | undefined {
  const middle = (ascending.length - 1) / 2;
  const [low, high] = [ascending[Math.floor(middle)], ascending[Math.ceil(middle)]];
  return low === undefined || high === undefined ? undefined : (low + high) / 2;
}

/** A whole percentage, which is 0 only for none and 100 only for all. */
export function percentageOf(part: number, whole: number): number {
  if (part === 0) return 0;
  return part === whole ? 100 : Math.min(99, Math.max(1, Math.round((100 * part) / whole)));
}
