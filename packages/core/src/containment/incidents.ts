import type { StreamHead } from '../log/event.ts';
import { isSnapshotTaken, streamOf, type SnapshotTaken } from '../log/stream.ts';
import { REASON_ERASERS, type ReasonErased } from './reasons.ts';

const MAX_REMEMBERED_INCIDENTS = 200;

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

interface CitedIncident {
  readonly incidentId: string;
  /** The event that opened it, which holds the rest. */
  readonly origin: StreamHead;
  readonly erased?: true;
}

type Incidents = readonly CitedIncident[];

export interface IncidentOpened {
  readonly type: 'IncidentOpened';
  readonly data: IncidentFacts;
  readonly payload: { readonly reason: string };
}

export type IncidentEvent = IncidentOpened | ReasonErased | SnapshotTaken<{ readonly incidents: Incidents }>;

/** Its state is the latest incidents, whose owners may still have to be told. */
export const INCIDENTS = streamOf<Incidents, IncidentEvent>({
  name: 'incidents',
  signers: { IncidentOpened: ['approval'], SnapshotTaken: ['approval'], ReasonErased: REASON_ERASERS },
  initial: [],
  snapshots: {
    isOne: isSnapshotTaken,
    take: (incidents) => ({ type: 'SnapshotTaken', data: { incidents } }),
  },
  evolve(incidents, { type, data, revision, hash }) {
    switch (type) {
      case 'IncidentOpened':
        return [...incidents, { incidentId: data.incidentId, origin: { revision, hash } }].slice(
          -MAX_REMEMBERED_INCIDENTS,
        );
      case 'ReasonErased':
        return incidents.map((one) => (one.incidentId === data.id ? { ...one, erased: true } : one));
      case 'SnapshotTaken':
        return data.incidents;
    }
  },
});

/** For an incident whose reason the log still holds. */
export const eraseIncidentReason = (incidents: Incidents, data: ReasonErased['data']): IncidentEvent[] =>
  incidents.some(({ incidentId, erased }) => incidentId === data.id && erased)
    ? []
    : [{ type: 'ReasonErased', data }];
