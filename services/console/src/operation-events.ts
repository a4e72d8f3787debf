import { erasedIn, hashEvent, isoTime, operationStream, weightOf, type SignedEvent } from '@countersign/core';
import type { LogReader } from '@countersign/log';
import { pace } from '@countersign/process';

/** Payloads beyond this weight are not kept after they have been verified, and are read again as they are sent. */
const MAX_KEPT_WEIGHT = 256 * 1024;

/**
 * An operation's events, which may be hundreds of megabytes, one at a time. All are verified before the first is given,
 * since a reply that has begun can no longer say that the log cannot be trusted.
 */
export async function verifiedEventsOf(
  reader: LogReader,
  operationId: string,
): Promise<AsyncIterable<object>> {
  const stream = operationStream(operationId);
  const history = await reader.history(stream, { withoutPayloads: true });
  const erased = new Set(erasedIn(history).map(({ event }) => event));
  async function payloadOf(event: SignedEvent): Promise<unknown> {
    if (event.payloadHash === null || erased.has(event)) return undefined;
    await pace();
    return (await reader.cited(stream, { revision: event.revision, hash: hashEvent(event) })).payload;
  }

  const kept = new Map<SignedEvent, unknown>();
  let weight = 0;
  for (const { event } of history) {
    const payload = await payloadOf(event);
    if (weight <= MAX_KEPT_WEIGHT) weight += weightOf(payload);
    if (weight <= MAX_KEPT_WEIGHT) kept.set(event, payload);
  }
  async function* items() {
    for (const { event } of history) {
      yield {
        ...event,
        time: isoTime(event.timeMs),
        signer: reader.keyring.keys.get(event.keyId)?.signer,
        payload: kept.has(event) ? kept.get(event) : await payloadOf(event),
      };
    }
  }
  return items();
}
