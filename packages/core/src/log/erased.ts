import { isOperationEventType, TRANSITIONS } from '../operation/events.ts';
import type { Erased } from '../operation/proposal.ts';
import type { SignedEvent, StoredEvent } from './event.ts';

export const isReachedBy = (erased: Erased, type: string): boolean =>
  erased === 'all' || !(isOperationEventType(type) && TRANSITIONS[type].outlivesResult);

const isErasure = ({ type }: SignedEvent) => type === 'PayloadsErased';

/** The events whose payloads the stream's recorded erasures are about. */
export function erasedIn(history: readonly StoredEvent[]): StoredEvent[] {
  const erasures = history.flatMap(({ event }) => (isErasure(event) ? [event] : []));
  const reaches = (erasure: SignedEvent, { revision, type }: SignedEvent) =>
    revision < erasure.revision && isReachedBy(erasure.data.erased as Erased, type);
  return history.filter(
    ({ event }) => !isErasure(event) && erasures.some((erasure) => reaches(erasure, event)),
  );
}

export const isLedger = ({ type }: SignedEvent): boolean => type === 'LimitReserved';
