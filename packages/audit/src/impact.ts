import type { Configuration } from '@countersign/config';
import { isPayloadAltered, operationIdOfStream, operationStream, passOverDamage } from '@countersign/core';
import { isLedger, LIMITS, type Impact, type SignedEvent } from '@countersign/core';
import type { LogReader } from '@countersign/log';
import { pace } from '@countersign/process';
import type { Position } from '@countersign/store';
import { compareDecisions } from './simulate.ts';
import type { Entry } from './source.ts';

const BATCH_SIZE = 200;
const MAX_EXAMPLES = 50;

interface Bounds {
  readonly maxEvents?: number;
  readonly maxMs?: number;
  readonly signal?: AbortSignal;
}

/** The last events of the log, oldest first. None is verified. */
async function readEnd({ store }: LogReader, maxEvents: number, signal?: AbortSignal) {
  const events: SignedEvent[] = [];
  let [position, isWhole] = [undefined as Position | undefined, false];
  while (!isWhole && events.length < maxEvents) {
    const limit = Math.min(BATCH_SIZE, maxEvents - events.length);
    const batch = await store.readAllBefore(position, limit);
    events.push(...batch.flatMap(({ event, isMisplaced }) => (isMisplaced ? [] : event)));
    [position, isWhole] = [batch.at(-1)?.position, batch.length < limit];
    await pace(signal);
  }
  return { events: events.reverse(), isWhole };
}

/** Undefined unless the event is an operation's or a ledger's, and is neither void nor altered. Throws if it is not authentic. */
async function verified(reader: LogReader, event: SignedEvent, number: number): Promise<Entry | undefined> {
  if (isLedger(event))
    return (await reader.counts({ kind: LIMITS, name: event.stream }, event)) ? { number, event } : undefined;
  const operationId = operationIdOfStream(event.stream);
  if (operationId === undefined || !(await reader.counts(operationStream(operationId), event)))
    return undefined;
  const [stored = { event }] = event.payloadHash === null ? [] : await reader.store.attachPayloads([event]);
  return isPayloadAltered(stored) ? undefined : { number, ...stored };
}

/** `audit simulate` on the end of the log. It lets other work run meanwhile, and says how much it looked at. */
export async function impactOf(
  reader: LogReader,
  candidate: Configuration,
  { maxEvents = 10_000, maxMs = 10_000, signal }: Bounds = {},
): Promise<Impact> {
  const endsAtMs = performance.now() + maxMs;
  const { events, isWhole } = await readEnd(reader, maxEvents, signal);
  let readCount = 0;
  async function* entries(): AsyncGenerator<Entry> {
    for (const event of events) {
      if (performance.now() > endsAtMs) return;
      const entry = await verified(reader, event, ++readCount).catch(passOverDamage);
      if (entry) yield entry;
      await pace(signal);
    }
  }
  const would = { allow: 0, ask: 0, askOthers: 0, deny: 0 };
  const changed: Impact['examples'][number][] = [];
  const differences = compareDecisions(entries(), candidate, { isWhole });
  let next = await differences.next();
  for (; !next.done; next = await differences.next()) {
    const { id, time, agent, action, was, would: ruling } = next.value;
    if (!ruling) continue;
    would[ruling.decision === 'ask' && was.decision === 'ask' ? 'askOthers' : ruling.decision]++;
    changed.push({ id, time, agent, action, was, would: ruling });
  }
  const [first, last] = [events[0], events[readCount - 1]];
  const { unchanged, unjudged } = next.value;
  return {
    period: first && last ? { sinceMs: first.timeMs, untilMs: last.timeMs } : null,
    isWholeLog: isWhole && readCount === events.length,
    ...{ unchanged, changed: changed.length, unjudged, would },
    // The round trip drops the fields that are undefined, which an event cannot hold.
    examples: JSON.parse(JSON.stringify(changed.slice(-MAX_EXAMPLES).reverse())) as Impact['examples'],
  };
}
