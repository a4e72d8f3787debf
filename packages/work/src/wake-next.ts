import type { Bus, Message } from '@countersign/bus';
import {
  isOperationEventType,
  nextWorkIn,
  TRANSITIONS,
  type Operation,
  type SignedEvent,
} from '@countersign/core';
import type { AppendListener } from '@countersign/log';
import type { Logger } from '@countersign/process';
import { isAgentsWord, messageFor } from './routing.ts';

/** A send to a broker costs far more than one more message in it, so under load wakes gather for this long. */
const GATHER_MS = 10;

/**
 * Lets the service that appends an event wake the next one at once. The sweep is the backstop, so a wake that is lost
 * here only costs time.
 */
export function wakeNextService(bus: Bus, logger: Logger): AppendListener {
  /** Set while the last send is recent. */
  let gathered: Message[] | undefined;

  function send(messages: readonly Message[]): void {
    bus.publish(messages).catch((error: unknown) => logger.debug({ err: error }, 'A wake was not sent.'));
    if (bus.kind !== 'kafka') return;
    const next: Message[] = (gathered = []);
    setTimeout(() => (next.length > 0 ? send(next) : (gathered = undefined)), GATHER_MS).unref();
  }

  function isWorkDue({ type }: SignedEvent, operation: Operation): boolean {
    if (!isOperationEventType(type)) return isAgentsWord(type) || type === 'PlanWithdrawn';
    const status = TRANSITIONS[type].to;
    // A waiting proposal must be checked against the active configuration. On other buses, the relay asks for that.
    const isDue =
      (status !== 'unknown' && nextWorkIn(status)?.at === 'once') ||
      (status === 'pending' && bus.kind === 'postgres');
    // A later event of the same commit may have done that work already.
    return isDue && operation.at(-1)?.status === status;
  }

  return (event, state) => {
    if (!isWorkDue(event, state as Operation)) return;
    if (gathered) gathered.push(messageFor(event));
    else send([messageFor(event)]);
  };
}
