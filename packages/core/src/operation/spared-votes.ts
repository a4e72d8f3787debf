// How many votes plans, standing approvals and limits that ask have spared. Every choice here counts low, and only
// public facts count, so an erasure changes no figure.
import type { Proposal, Requirement } from './proposal.ts';

export const SPARERS = ['plans', 'standingApprovals', 'limits'] as const;
export type Sparer = (typeof SPARERS)[number];

/** Of one write, or the sum of several that differ only in their votes. */
export interface Sparing {
  readonly by: Sparer;
  /** What would have been needed without the feature. */
  readonly neededVotes: number;
  /** For a step: its plan, and the votes that were cast on that for all its steps together. */
  readonly planId: string | null;
  readonly planVotes: number;
}

export type SparedVotes = Readonly<Record<Sparer, number>>;

/** One person may hold every role, but the requester's vote counts only where a rule asks for it. */
export function fewestVotesFor(requirements: readonly Requirement[]): number {
  const others = requirements.filter(({ byRequester }) => !byRequester).map(({ quorum }) => quorum);
  return Math.max(0, ...others) + (requirements.some(({ byRequester }) => byRequester) ? 1 : 0);
}

/** Undefined unless the write took effect with no vote of its own, and would otherwise have needed one. */
export function sparingOf({
  status,
  approval,
  requirements,
  withinBudgets = [],
}: Proposal): Sparing | undefined {
  if (status !== 'executed' || !approval) return undefined;
  const sparing = (
    by: Sparer,
    asked: readonly Requirement[],
    planId: string | null = null,
    planVotes = 0,
  ) => {
    const neededVotes = fewestVotesFor(asked);
    return neededVotes > 0 ? { by, neededVotes, planId, planVotes } : undefined;
  };
  const { by } = approval;
  switch (by.kind) {
    case 'people':
      return undefined;
    case 'standing':
      return sparing('standingApprovals', requirements);
    case 'plan':
      return sparing('plans', requirements, by.id, by.names.length) ?? sparing('limits', withinBudgets);
    case 'policy':
      return sparing('limits', withinBudgets);
  }
}

/** A plan has spared what its steps would have needed, less the votes that it got, and never less than nothing. */
export function sparedVotesOf(sparings: Iterable<Sparing>): SparedVotes {
  const spared = { plans: 0, standingApprovals: 0, limits: 0 };
  const balanceByPlan = new Map<string, number>();
  for (const { by, neededVotes, planId, planVotes } of sparings) {
    if (planId === null) spared[by] += neededVotes;
    else balanceByPlan.set(planId, (balanceByPlan.get(planId) ?? -planVotes) + neededVotes);
  }
  for (const balance of balanceByPlan.values()) spared.plans += Math.max(0, balance);
  return spared;
}
