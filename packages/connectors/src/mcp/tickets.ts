import { randomUUID } from 'node:crypto';
import type { Json } from '@countersign/core';
import type { Departure } from '../departure.ts';
import { stringifyWithNumbers } from '../http/numbers.ts';

/** Headers are all that the SDK passes from a call down to its transport. This one is never sent. */
export const TICKET_HEADER = 'countersign-ticket';

/** What a transport must know of a tool call. */
interface Ticket {
  /** To be called just before the call is written. */
  readonly leave: Departure['leave'];
  /** JSON Pointers to the arguments that are sent as numbers. */
  readonly numbers: readonly string[] | undefined;
}

const tickets = new Map<string, Ticket>();

export async function withTicket<Result>(
  ticket: Ticket,
  call: (headers: Record<string, string>) => Promise<Result>,
): Promise<Result> {
  const id = randomUUID();
  tickets.set(id, ticket);
  try {
    return await call({ [TICKET_HEADER]: id });
  } finally {
    tickets.delete(id);
  }
}

/** The call that the SDK wrote as `json`, as it is to be sent. */
export function outgoingCall(id: string, json: string): Pick<Ticket, 'leave'> & { text: string } {
  const ticket = tickets.get(id);
  if (ticket === undefined) throw new Error('Nobody waits for this call any more.');
  const pointers = ticket.numbers?.map((pointer) => `/params/arguments${pointer}`);
  return {
    leave: ticket.leave,
    text: pointers ? stringifyWithNumbers(JSON.parse(json) as Json, pointers) : json,
  };
}
