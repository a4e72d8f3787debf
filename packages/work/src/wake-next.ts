import type { Bus } from '@countersign/bus';
import { isOperationEventType, nextWorkIn, TRANSITIONS, type Operation } from '@countersign/core';
import type { AppendListener } from '@countersign/log';
import type { Logger } from '@countersign/process';
import { messageFor } from './routing.ts';

/**
 * Lets the service that appends an event wake the next one at once. The relay publishes the same event later, and the
 * sweep follows that, so a wake that is lost here only costs time.
 */
export function wakeNextService(bus: Bus, logger: Logger): AppendListener {
  return (event, state) => {
    if (!isOperationEventType(event.type)) return;
    const status = TRANSITIONS[event.type].to;
    const isDue = status !== 'unknown' && nextWorkIn(status)?.at === 'once';
    // A later event of the same commit may have done that work already.
    if (!isDue || (state as Operation).at(-1)?.status !== status) return;
    bus
      .publish([messageFor(event)])
      .catch((error: unknown) => logger.debug({ err: error }, 'A wake was not sent.'));
  };
}
