import {
  eraseIncidentReason,
  eraseStopReason,
  ifDamaged,
  INCIDENTS,
  lineageOf,
  ok,
  reasonGivenBy,
  STOPS,
} from '@countersign/core';
import type { ReasonErased, Result, SignedEvent } from '@countersign/core';
import type { Eraser, ErasureOrder } from './operations.ts';
import { requireRightToErase } from './right.ts';

export type ReasonErasure = { readonly id: string } & (
  | { readonly outcome: 'reason_erased' | 'stop_active' }
  | { readonly outcome: 'reason_untrusted'; readonly message: string }
);

/** Where one stop's or incident's reason is recorded. */
export interface Reason {
  readonly stream: string;
  readonly id: string;
  /** The revision of the event that gave it, or a later one from which to search backwards. */
  readonly upToRevision: number;
}

export const holdsReasons = (stream: string): boolean =>
  [STOPS.name, INCIDENTS.name].includes(lineageOf(stream));

/** The reason that an event of the stops or the incidents gives or refers to. */
export const reasonAt = ({ stream, revision, data }: SignedEvent, id: string): Reason => ({
  stream,
  id,
  upToRevision: Number.isSafeInteger(data.reasonRevision) ? (data.reasonRevision as number) : revision,
});

/**
 * Runs `erase` on the event that gave a reason, unless its payload is gone. That event is not verified. This is safe,
 * because a payload is removed only once a verified event records its erasure.
 */
async function eraseIfHeld(
  { reader: { store, voids } }: Eraser,
  { stream, id, upToRevision }: Reason,
  erase: (given: SignedEvent) => Promise<ReasonErasure[]>,
): Promise<ReasonErasure[]> {
  const eraseIfHeld = async () => {
    const given = await voids.findLastCounting(stream, upToRevision, (event) => reasonGivenBy(event) === id);
    const isHeld = given && (await store.attachPayloads([given]))[0]?.payload;
    return isHeld ? erase(given) : [];
  };
  return eraseIfHeld().catch(ifDamaged(({ message }) => [{ id, outcome: 'reason_untrusted', message }]));
}

/** In a dry run it only asks whether the erasure would be refused. */
async function recordErasure(
  { journal }: Eraser,
  stream: string,
  data: ReasonErased['data'],
  { dryRun }: ErasureOrder,
): Promise<Result<unknown>> {
  if (lineageOf(stream) === INCIDENTS.name)
    return ok(
      await journal.record(INCIDENTS, (incidents) => (dryRun ? [] : eraseIncidentReason(incidents, data))),
    );
  return journal.change(STOPS, (stops) => {
    const decision = eraseStopReason(stops, data);
    return decision.ok && dryRun ? ok([]) : decision;
  });
}

/** Records the erasure, and then removes the payload. */
export function eraseReason(eraser: Eraser, reason: Reason, order: ErasureOrder): Promise<ReasonErasure[]> {
  const { stream, id } = reason;
  return eraseIfHeld(eraser, reason, async (given) => {
    if (!order.dryRun) await requireRightToErase(eraser.reader);
    const data = { id, cause: order.cause, reasonRevision: given.revision };
    if (!(await recordErasure(eraser, stream, data, order)).ok) return [{ id, outcome: 'stop_active' }];
    if (!order.dryRun) await eraser.reader.store.erasePayloads([given]);
    return [{ id, outcome: 'reason_erased' }];
  });
}

/** Removes the payload that a `ReasonErased` is about, in case a crash came between the two. */
export function finishReasonErasure(
  eraser: Eraser,
  erasure: SignedEvent,
  id: string,
): Promise<ReasonErasure[]> {
  const { reader } = eraser;
  return eraseIfHeld(eraser, reasonAt(erasure, id), async (given) => {
    const isRecorded = await (lineageOf(erasure.stream) === STOPS.name
      ? reader.counts(STOPS, erasure)
      : reader.counts(INCIDENTS, erasure));
    if (!isRecorded) return [];
    await requireRightToErase(reader);
    await reader.store.erasePayloads([given]);
    return [{ id, outcome: 'reason_erased' }];
  });
}
