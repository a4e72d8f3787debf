import { streamOf } from '../log/stream.ts';
import { REASON_ERASERS, type ReasonErased } from './reasons.ts';

/** Which effects an incident is about. They match every field that is not null. */
export interface IncidentFilter {
  readonly agent: string | null;
  readonly action: string | null;
  readonly sinceMs: number | null;
  readonly untilMs: number | null;
}

interface IncidentOwner {
  /** A person or a role. */
  readonly owner: string;
  readonly effectCount: number;
  /** The channels that were configured for this owner at the time. */
  readonly channels: readonly string[];
}

interface IncidentFacts {
  readonly incidentId: string;
  readonly by: string;
  readonly filter: IncidentFilter;
  readonly stopId: string | null;
  readonly effectCount: number;
  readonly owners: readonly IncidentOwner[];
}

interface Incident extends IncidentFacts {
  readonly reason?: string;
  readonly erased?: true;
  readonly openedAtMs: number;
}

interface IncidentOpened {
  readonly type: 'IncidentOpened';
  readonly data: IncidentFacts;
  readonly payload: { readonly reason: string };
}

export type IncidentEvent = IncidentOpened | ReasonErased;

export const INCIDENTS = streamOf<readonly Incident[], IncidentEvent>({
  name: 'incidents',
  signers: { IncidentOpened: ['approval'], ReasonErased: REASON_ERASERS },
  initial: [],
  evolve: (all, event) =>
    event.type === 'IncidentOpened'
      ? [...all, { ...event.data, ...event.payload, openedAtMs: event.timeMs }]
      : all.map((one) =>
          one.incidentId === event.data.id ? { ...one, reason: undefined, erased: true } : one,
        ),
});

export const eraseIncidentReason = (all: readonly Incident[], data: ReasonErased['data']): IncidentEvent[] =>
  all.some(({ incidentId, erased }) => incidentId === data.id && !erased)
    ? [{ type: 'ReasonErased', data }]
    : [];
