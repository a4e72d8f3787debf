import { isProposalMade } from '@countersign/audit';
import type { Document } from '@countersign/config';
import {
  followedVoidCount,
  isFinal,
  isLedger,
  isOperationEventType,
  parseDurationMs,
  passOverDamage,
  TRANSITIONS,
} from '@countersign/core';
import type { SignedEvent } from '@countersign/core';
import { pace } from '@countersign/process';
import type { Cursors } from '@countersign/views';
import { eraseReplacedLedgers } from './ledgers.ts';
import { eraseOperations, type Eraser, type ErasureOrder, type OperationErasure } from './operations.ts';
import { eraseReason, finishReasonErasure, holdsReasons, reasonAt, type ReasonErasure } from './reasons.ts';

const EVENTS_AT_ONCE = 64;
/** An event from further in the future than this has a wrong time, and must not hold up those behind it. */
const MAX_CLOCK_SKEW_MS = 3_600_000;

interface RetentionContext extends Eraser {
  readonly cursors: Cursors;
}

/** One walk along the log, `ageMs` behind the present. Its cursor passes an event only once that is dealt with. */
interface Walk {
  readonly cursor: string;
  readonly ageMs: number;
  readonly order?: ErasureOrder;
  readonly wants: (event: SignedEvent) => boolean | Promise<boolean>;
}

const isEnding = ({ type }: SignedEvent) => isOperationEventType(type) && isFinal(TRANSITIONS[type].to);

function walksFor({ reader }: RetentionContext, retention: Document['retention'], nowMs: number): Walk[] {
  const byAge = (
    cursor: string,
    kept: string,
    erased: ErasureOrder['erased'],
    wants: Walk['wants'],
  ): Walk[] => {
    if (kept === 'forever') return [];
    const ageMs = parseDurationMs(kept);
    return [{ cursor, ageMs, wants, order: { erased, cause: 'age', endedByMs: nowMs - ageMs } }];
  };
  const endsRead = async (event: SignedEvent) => {
    if (!isEnding(event)) return false;
    const history = await reader.store
      .read(event.stream, 0, undefined, { withoutPayloads: true })
      .catch(passOverDamage);
    // A damaged stream is passed on, so that it is reported as untrusted.
    if (!history) return true;
    return history.every((stored) => !isProposalMade(stored.event) || stored.event.data.effect === 'read');
  };
  return [
    { cursor: 'erasures', ageMs: 0, wants: ({ type }) => type === 'PayloadsErased' },
    ...byAge('retention of payloads', retention.payloads, 'all', isEnding),
    ...byAge('retention of results', retention.read_results, 'result', endsRead),
  ];
}

/** A stop's age counts from when it was lifted. With no order, only an erasure that is recorded is finished. */
function reasonDueAt({ type, stream, data }: SignedEvent, order: ErasureOrder | undefined) {
  if (!holdsReasons(stream)) return undefined;
  if (!order) return type === 'ReasonErased' ? data.id : undefined;
  return type === 'StopLifted' ? data.stopId : data.incidentId;
}

/** Stops, incidents and ledgers, whose payloads are outside any operation. */
async function* eraseOthers(
  context: RetentionContext,
  events: readonly SignedEvent[],
  order: ErasureOrder | undefined,
) {
  if (order?.erased === 'result') return;
  for (const event of events) {
    const id = reasonDueAt(event, order);
    if (typeof id !== 'string') continue;
    yield* await (order
      ? eraseReason(context, reasonAt(event, id), order)
      : finishReasonErasure(context, event, id));
  }
  if (!order) return;
  // The previous ledger is included, because it may still have been the latest when it became old enough.
  const ledgers = events.filter(isLedger).flatMap((ledger) => {
    const revision = ledger.revision - 1 - followedVoidCount(ledger);
    return [{ ...ledger, revision }, ledger];
  });
  await eraseReplacedLedgers(context, ledgers);
}

/**
 * Erases what has grown too old, and finishes erasures that a crash interrupted. Cursors keep it from reading any
 * event twice.
 */
export async function* enforceRetention(
  context: RetentionContext,
  retention: Document['retention'],
  nowMs: number,
  signal?: AbortSignal,
): AsyncGenerator<OperationErasure | ReasonErasure> {
  const { reader, cursors } = context;
  for (const { cursor, ageMs, order, wants } of walksFor(context, retention, nowMs)) {
    const isYoung = ({ timeMs }: SignedEvent) => timeMs > nowMs - ageMs && timeMs < nowMs + MAX_CLOCK_SKEW_MS;
    for (let isFull = true; isFull;) {
      await pace(signal);
      const batch = await reader.store.readAll(cursors.get(cursor), EVENTS_AT_ONCE);
      await reader.requireUnderstood(batch);
      const firstYoung = batch.findIndex(({ event }) => isYoung(event));
      const due = firstYoung < 0 ? batch : batch.slice(0, firstYoung);
      const streams: string[] = [];
      for (const { event } of due) if (await wants(event)) streams.push(event.stream);
      yield* await eraseOperations(context, streams, order);
      yield* eraseOthers(
        context,
        due.map(({ event }) => event),
        order,
      );
      const last = due.at(-1);
      if (last) cursors.save(cursor, last.position);
      isFull = due.length === EVENTS_AT_ONCE;
    }
  }
}
