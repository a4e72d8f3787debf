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

const RESTRAINTS = ['StopSet', 'TokensRevoked', 'SignInsRevoked', 'SignedOut'];

/** Whether the event only takes permission away. Such events may be appended even to a log that has lost events. */
export const onlyRestrains = ({ type }: { readonly type: string }): boolean => RESTRAINTS.includes(type);
