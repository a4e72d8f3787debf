import { randomUUID } from 'node:crypto';
import type { Departure } from '../departure.ts';

/** Headers are all that the SDK passes from a call down to its transport. This one is never sent. */
export const TICKET_HEADER = 'countersign-ticket';

const departures = new Map<string, Departure>();

export async function withTicket<Result>(
  departure: Departure,
  call: (headers: Record<string, string>) => Promise<Result>,
): Promise<Result> {
  const ticket = randomUUID();
  departures.set(ticket, departure);
  try {
    return await call({ [TICKET_HEADER]: ticket });
  } finally {
    departures.delete(ticket);
  }
}

/** A transport calls this just before it writes a tool call. It throws if the call may no longer leave. */
export function leaveOn(ticket: string): void {
  const departure = departures.get(ticket);
  if (departure === undefined) throw new Error('Nobody waits for this call any more.');
  departure.leave();
}
