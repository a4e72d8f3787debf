import type { Document } from '@countersign/config';
import {
  IntegrityError,
  isFinal,
  isOperationEventType,
  parseDurationMs,
  TRANSITIONS,
} from '@countersign/core';
import type { SignedEvent } from '@countersign/core';
import type { Views } from '@countersign/projections';
import { eraseOperations, type Eraser, type Order, type Outcome } from './erasure.ts';
import { isProposalMade } from './filter.ts';
import { pace } from './pace.ts';

const EVENTS_AT_ONCE = 64;
/** An event from further in the future than this has a wrong time, and must not hold up those behind it. */
const MAX_CLOCK_SKEW_MS = 3_600_000;

export interface Keeper extends Eraser {
  readonly views: Pick<Views, 'cursor' | 'saveCursor'>;
}

/** One walk along the log, `ageMs` behind the present. Its cursor passes an event only once that is dealt with. */
interface Walk {
  readonly cursor: string;
  readonly ageMs: number;
  readonly order?: Order;
  readonly wants: (event: SignedEvent) => boolean | Promise<boolean>;
}

const isEnding = ({ type }: SignedEvent) => isOperationEventType(type) && isFinal(TRANSITIONS[type].to);

function walksFor({ reader }: Keeper, retention: Document['retention'], nowMs: number): Walk[] {
  const byAge = (cursor: string, kept: string, erased: Order['erased'], wants: Walk['wants']): Walk[] => {
    if (kept === 'forever') return [];
    const ageMs = parseDurationMs(kept);
    return [{ cursor, ageMs, wants, order: { erased, cause: 'age', endedByMs: nowMs - ageMs } }];
  };
  const endsRead = async (event: SignedEvent) => {
    if (!isEnding(event)) return false;
    try {
      const history = await reader.store.read(event.stream);
      return history.every((stored) => !isProposalMade(stored.event) || stored.event.data.effect === 'read');
    } catch (error) {
      // It is passed on all the same, to be reported as untrusted.
      if (error instanceof IntegrityError) return true;
      throw error;
    }
  };
  return [
    { cursor: 'erasures', ageMs: 0, wants: ({ type }) => type === 'PayloadsErased' },
    ...byAge('retention of payloads', retention.payloads, 'all', isEnding),
    ...byAge('retention of results', retention.read_results, 'result', endsRead),
  ];
}

/** Erases what has grown too old, and finishes what a crash left half done. Its cost follows new events alone. */
export async function* enforceRetention(
  keeper: Keeper,
  retention: Document['retention'],
  nowMs: number,
  signal?: AbortSignal,
): AsyncGenerator<Outcome> {
  const { reader, views } = keeper;
  for (const { cursor, ageMs, order, wants } of walksFor(keeper, retention, nowMs)) {
    const isYoung = ({ timeMs }: SignedEvent) => timeMs > nowMs - ageMs && timeMs < nowMs + MAX_CLOCK_SKEW_MS;
    for (let isFull = true; isFull;) {
      await pace(signal);
      const batch = await reader.store.readAll(views.cursor(cursor), EVENTS_AT_ONCE);
      const firstYoung = batch.findIndex(({ event }) => isYoung(event));
      const due = firstYoung < 0 ? batch : batch.slice(0, firstYoung);
      const streams: string[] = [];
      for (const { event } of due) if (await wants(event)) streams.push(event.stream);
      yield* await eraseOperations(keeper, streams, order);
      const last = due.at(-1);
      if (last) views.saveCursor(cursor, last.position);
      isFull = due.length === EVENTS_AT_ONCE;
    }
  }
}
