import type { Proposal } from '../operation/proposal.ts';
import { streamOf, type Decision, type StreamKind } from '../stream.ts';
import { matchesPattern } from '../target.ts';

/** A stop covers the writes that match every field given. An empty scope is everything. */
export interface StopScope {
  readonly agent?: string;
  readonly action?: string;
  readonly connection?: string;
  /** A pattern, as in an agent's `targets`. */
  readonly target?: string;
}

interface StopFacts {
  readonly stopId: string;
  readonly scope: StopScope;
  /** The operator who set it. Null when Countersign did, and then `trigger` says why. */
  readonly by: string | null;
  readonly trigger: string | null;
  /** The proposals that tripped it. */
  readonly evidence: readonly string[];
}

export interface Stop extends StopFacts {
  readonly reason?: string;
  readonly setAtMs: number;
  readonly lifted?: { readonly by: string; readonly timeMs: number; readonly revision: number };
}

export interface Stops {
  /** -1 before the first stop. */
  readonly revision: number;
  readonly all: readonly Stop[];
}

export type StopEvent =
  | { readonly type: 'StopSet'; readonly data: StopFacts; readonly payload: { readonly reason: string } }
  | { readonly type: 'StopLifted'; readonly data: { readonly stopId: string; readonly by: string } };

const KIND: StreamKind<Stops, StopEvent> = {
  name: 'stops',
  // Only a person resumes, and people act through the approval service.
  signers: { StopSet: ['approval', 'proposer', 'executor', 'admin'], StopLifted: ['approval'] },
  initial: { revision: -1, all: [] },
  evolve({ all }, event) {
    const { revision, timeMs } = event;
    if (event.type === 'StopSet') {
      return { revision, all: [...all, { ...event.data, ...event.payload, setAtMs: timeMs }] };
    }
    const lifted = { by: event.data.by, timeMs, revision };
    return {
      revision,
      all: all.map((stop) => (stop.stopId === event.data.stopId ? { ...stop, lifted } : stop)),
    };
  },
};

export const STOPS = streamOf(KIND);

export const activeStops = (stops: Stops): Stop[] => stops.all.filter((stop) => !stop.lifted);

export function liftStop(stops: Stops, stopId: string, by: string): Decision<StopEvent> {
  const stop = stops.all.find((candidate) => candidate.stopId === stopId);
  if (!stop) return { code: 'not_found', message: 'There is no such stop.' };
  return stop.lifted ? [] : [{ type: 'StopLifted', data: { stopId, by } }];
}

export interface Write {
  /** Null for an undo. An operator asks for that, so stopping an agent does not hold back its repair. */
  readonly agent: string | null;
  readonly action: string | null;
  readonly connection: string | null;
  readonly targets: readonly string[];
}

export const writeOf = ({ facts, details }: Proposal): Write => ({
  agent: facts.undoes === null ? facts.agent : null,
  action: facts.action,
  connection: facts.connection,
  targets: details?.review.targets ?? [],
});

export function stopCovers({ agent, action, connection, target }: StopScope, write: Write): boolean {
  return (
    (agent === undefined || agent === write.agent) &&
    (action === undefined || action === write.action) &&
    (connection === undefined || connection === write.connection) &&
    (target === undefined || write.targets.some((name) => matchesPattern(target, name)))
  );
}

/** A stop that was active at the approval, or at any time since, bars the write even once it is lifted. */
export function findBarringStop(stops: Stops, write: Write, approvedAtRevision: number): Stop | undefined {
  return stops.all.find(
    ({ scope, lifted }) => (!lifted || lifted.revision > approvedAtRevision) && stopCovers(scope, write),
  );
}
