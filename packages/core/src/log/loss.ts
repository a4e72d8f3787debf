import type { SignedEvent } from './event.ts';

/** Enough to ask a store whether it still has an event. */
export type EventMark = Pick<SignedEvent, 'stream' | 'revision' | 'id'>;

/** Whether a stream that was just read to its end lacks an event that was seen in it before. */
export const lacksEvent = (seen: EventMark, lastRevision: number, read: readonly SignedEvent[]): boolean =>
  lastRevision < seen.revision ||
  read.some(({ revision, id }) => revision === seen.revision && id !== seen.id);

/**
 * Whether a request is sent to a target after this event. Before appending one, the journal checks that the log has
 * lost nothing.
 */
export const precedesEffect = ({ type }: { readonly type: string }): boolean => type === 'ExecutionStarted';

const RESTRAINTS = ['StopSet', 'TokensRevoked', 'SignInsRevoked', 'SignedOut', 'StandingEnded'];

/** Whether the event only takes permission away. Such events may be appended even to a log that has lost events. */
export const onlyRestrains = ({ type }: { readonly type: string }): boolean => RESTRAINTS.includes(type);

/** What a store that counts its rows lacks, beside what a witness has seen. */
export interface RowSurvey {
  /** How many positions before the store's last one have no row. */
  readonly missingRows: number;
  /** For each stream that has fewer rows than the witness has seen, how many fewer. */
  readonly lacking: ReadonlyMap<string, number>;
}

/** The holes that an operator has accepted, and the streams that had been set aside by then. */
export interface AcceptedRows {
  readonly count: number;
  readonly streams: ReadonlySet<unknown>;
}

export const NO_ROWS_ACCEPTED: AcceptedRows = { count: 0, streams: new Set() };

/** From the events of `trust`. A copy in another store has no holes. */
export function acceptedRowsIn(events: readonly SignedEvent[]): AcceptedRows {
  const place = events.findLastIndex(({ type }) => type === 'MissingRowsAccepted' || type === 'LogArrived');
  const count = events[place]?.data.count;
  if (typeof count !== 'number') return NO_ROWS_ACCEPTED;
  const setAside = events.slice(0, place).filter(({ type }) => type === 'StreamSetAside');
  return { count, streams: new Set(setAside.map(({ data }) => data.stream)) };
}

export type RowVerdict = 'known' | 'unknown' | 'rolled_back';

/**
 * A deleted row leaves a hole, unless it was among the newest. So if more events are gone than there are holes, the log
 * may have been rolled back. If fewer, some hole held an event of an unknown stream, perhaps a stop or a revocation.
 * Accepted holes explain nothing new, or they would hide a later rollback.
 */
export function judgeMissingRows({ missingRows, lacking }: RowSurvey, accepted: AcceptedRows): RowVerdict {
  const { count, streams } = accepted.count <= missingRows ? accepted : NO_ROWS_ACCEPTED;
  const holeCount = missingRows - count;
  const lostCount = [...lacking].reduce((sum, [stream, lost]) => sum + (streams.has(stream) ? 0 : lost), 0);
  return lostCount === holeCount ? 'known' : lostCount < holeCount ? 'unknown' : 'rolled_back';
}
