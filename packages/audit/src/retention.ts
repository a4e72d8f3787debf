import { lookUp, type Document } from '@countersign/config';
import {
  IntegrityError,
  isFinal,
  isOperationEventType,
  parseDurationMs,
  TRANSITIONS,
} from '@countersign/core';
import type { SignedEvent, StoredEvent } from '@countersign/core';
import type { Views } from '@countersign/projections';
import { eraseOperations, type Eraser, type Order, type Outcome } from './erasure.ts';
import { detailsOf, hasTarget, isProposalMade } from './filter.ts';
import { pace } from './pace.ts';
import { ScratchMap } from './scratch.ts';
import { readLog, type Reading } from './source.ts';

const OPERATIONS_AT_ONCE = 16;
const EVENTS_AT_ONCE = 64;
/** An event from further in the future than this has a wrong time, and must not hold up those behind it. */
const MAX_CLOCK_SKEW_MS = 3_600_000;

/** Chooses the operations that have a proposal which matches every field given. */
export interface Subject {
  readonly target?: string;
  readonly context?: readonly (readonly [key: string, value: string])[];
  readonly onBehalfOf?: string;
}

export interface ErasureRequest
  extends Subject, Pick<Order, 'endedByMs' | 'dryRun'>, Pick<Reading, 'onProgress'> {}

function isAbout({ target, context = [], onBehalfOf }: Subject, made: StoredEvent): boolean {
  const review = detailsOf(made)?.review;
  const hasValue = ([key, text]: readonly [string, string]) =>
    [lookUp(review?.context ?? {}, key)]
      .flat()
      .some((value) => value === text || JSON.stringify(value) === text);
  return (
    (target === undefined || hasTarget(made, target)) &&
    (onBehalfOf === undefined || review?.agent.onBehalfOf === onBehalfOf) &&
    context.every(hasValue)
  );
}

/** Erases all payloads of the operations that match. It searches the log itself, since no view holds a context. */
export async function* eraseMatching(eraser: Eraser, request: ErasureRequest): AsyncGenerator<Outcome> {
  const { target, context = [], onBehalfOf, endedByMs = Infinity, dryRun, onProgress } = request;
  const hasSubject = target !== undefined || onBehalfOf !== undefined || context.length > 0;
  const order: Order = { erased: 'all', cause: hasSubject ? 'subject' : 'age', endedByMs, dryRun };
  const chosen = new ScratchMap<'matches' | 'erased before'>();
  try {
    const wants = (event: SignedEvent) =>
      (isProposalMade(event) && event.timeMs <= endedByMs) || event.type === 'PayloadsErased';
    for await (const entry of readLog(eraser.reader.store, { wants, payloads: hasSubject, onProgress })) {
      if ('damage' in entry) continue;
      const { stream } = entry.event;
      if (isProposalMade(entry.event) && isAbout(request, entry)) chosen.set(stream, 'matches');
      // One that a crash left half done may have lost the very payload that would match.
      else if (!dryRun && entry.event.data.erased === 'all' && !chosen.get(stream))
        chosen.set(stream, 'erased before');
    }
    const batch: string[] = [];
    for (const [stream, why] of chosen.entries()) {
      if (why === 'erased before') yield* await eraseOperations(eraser, [stream]);
      else if (batch.push(stream) === OPERATIONS_AT_ONCE)
        yield* await eraseOperations(eraser, batch.splice(0), order);
    }
    yield* await eraseOperations(eraser, batch, order);
    // An earlier run may have removed the payloads and then failed to empty the store's write-ahead log.
    if (!dryRun) await eraser.reader.store.erasePayloads([]);
  } finally {
    chosen.close();
  }
}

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
