import type { SignedEvent } from './event.ts';

/** Enough to ask a store whether it still has an event. */
export type EventMark = Pick<SignedEvent, 'stream' | 'revision' | 'id'>;

/** Whether a stream that was just read to its end lacks an event that was seen in it before. */
export const lacksEvent = (seen: EventMark, lastRevision: number, read: readonly SignedEvent[]): boolean =>
  lastRevision < seen.revision ||
  read.some(({ revision, id }) => revision === seen.revision && id !== seen.id);

/** A request leaves after this event, so the log must first be shown to have forgotten nothing. */
export const precedesEffect = ({ type }: { readonly type: string }): boolean => type === 'ExecutionStarted';

const RESTRAINTS = ['StopSet', 'TokensRevoked', 'SignInsRevoked', 'SignedOut'];

/** These only take permission away, so even a log that has lost events may gain them. */
export const onlyRestrains = ({ type }: { readonly type: string }): boolean => RESTRAINTS.includes(type);
