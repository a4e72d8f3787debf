import type { Proposal } from '../operation/proposal.ts';
import type { Stop } from './stop-events.ts';
import { isInFlight, stopCovers, writeOf, type StopScope } from './stop-scope.ts';

/** How far a write has come when a stop is set. A stop holds back the first two, and is too late for the third. */
export type StopStage = 'waiting' | 'approved' | 'started';

/** Undefined if a stop on this scope would not concern the proposal. */
export function stageUnder(scope: StopScope, proposal: Proposal): StopStage | undefined {
  const { status, facts } = proposal;
  if (facts.effect === 'read' || !stopCovers(scope, writeOf(proposal))) return undefined;
  if (isInFlight(proposal)) return 'started';
  if (status === 'approved') return 'approved';
  return status === 'proposed' || status === 'pending' ? 'waiting' : undefined;
}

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
