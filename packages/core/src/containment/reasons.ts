import type { SignedEvent } from '../log/event.ts';

/** Records that the private payload of a stop or an incident was removed on purpose. */
export interface ReasonErased {
  readonly type: 'ReasonErased';
  /** `reasonRevision` is that of the event whose payload goes. */
  readonly data: { readonly id: string; readonly cause: 'age' | 'subject'; readonly reasonRevision?: number };
}

export const REASON_ERASERS = ['admin', 'projector'] as const;

/** The id of the stop or incident whose reason is in this event's payload. Undefined for any other event. */
export function reasonGivenBy({ type, data }: SignedEvent): string | undefined {
  if (type === 'StopSet') return data.stopId as string;
  return type === 'IncidentOpened' ? (data.incidentId as string) : undefined;
}
