import type { Proposal } from '../operation/proposal.ts';
import { plannedStepsOf } from '../plans/plan.ts';
import type { Stop } from './stop-events.ts';
import { isInFlight, stopCovers, writeOf, type StopScope, type Write } from './stop-scope.ts';

/** How far a write has come when a stop is set. A stop holds back the first two, and is too late for the third. */
export type StopStage = 'waiting' | 'approved' | 'started';

/** What a stop is compared with for each step of a plan. */
export const plannedWritesOf = (plan: Proposal): Write[] =>
  plannedStepsOf(plan).map(({ review: { action, targets = [] } }) => ({
    ...writeOf(plan),
    action: action?.name ?? null,
    connection: action?.connection ?? null,
    targets,
  }));

/** The writes that a proposal stands for. For a plan, these are its steps that have no proposal of their own yet. */
export function writesOf(proposal: Proposal): Write[] {
  if (!proposal.facts.plan) return proposal.facts.effect === 'read' ? [] : [writeOf(proposal)];
  const { turns = [], halt, withdrawnBy } = proposal.progress ?? {};
  if (halt ?? withdrawnBy) return [];
  return plannedWritesOf(proposal).slice(turns.length);
}

function stageOf(proposal: Proposal): StopStage | undefined {
  const { status } = proposal;
  if (isInFlight(proposal)) return 'started';
  if (status === 'approved' || status === 'running') return 'approved';
  return status === 'proposed' || status === 'pending' ? 'waiting' : undefined;
}

/** The stage of each of a proposal's open writes that a stop on this scope would concern. */
export const stagesUnder = (scope: StopScope, proposal: Proposal): StopStage[] =>
  writesOf(proposal).flatMap((write) => (stopCovers(scope, write) && stageOf(proposal)) || []);

/**
 * Whether the stop came too late for this write, which has since taken effect or still may. No covered write is sent
 * while the stop is active, so one that started before the lifting started before the stop.
 */
export function wasUnderWayAt({ scope, setAtMs, lifted }: Stop, proposal: Proposal): boolean {
  const { status, facts, execution, updatedAtMs } = proposal;
  if (!execution || facts.effect === 'read' || !stopCovers(scope, writeOf(proposal))) return false;
  if (lifted && execution.firstStartedAtMs >= lifted.timeMs) return false;
  return isInFlight(proposal) || (status === 'executed' && updatedAtMs >= setAtMs);
}
