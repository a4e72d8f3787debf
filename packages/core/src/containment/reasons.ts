import type { SignedEvent } from '../log/event.ts';

/** Records that the private payload of a stop or an incident was removed on purpose. */
export interface ReasonErased {
  readonly type: 'ReasonErased';
  readonly data: { readonly id: string; readonly cause: 'age' | 'subject' };
}

export const REASON_ERASERS = ['admin', 'projector'] as const;

/** The stop or incident whose reason this event gives. Nothing, for any other event. */
export function reasonGivenBy({ type, data }: SignedEvent): string | undefined {
  if (type === 'StopSet') return data.stopId as string;
  return type === 'IncidentOpened' ? (data.incidentId as string) : undefined;
}
