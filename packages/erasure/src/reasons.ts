import {
  eraseIncidentReason,
  eraseStopReason,
  INCIDENTS,
  IntegrityError,
  ok,
  reasonGivenBy,
  STOPS,
} from '@countersign/core';
import type { ReasonErased, Result } from '@countersign/core';
import type { Eraser, ErasureOrder } from './operations.ts';

export type ReasonErasure = { readonly id: string } & (
  | { readonly outcome: 'reason_erased' | 'stop_active' }
  | { readonly outcome: 'reason_untrusted'; readonly message: string }
);

/** Where one stop's or incident's reason is recorded. */
export interface Reason {
  readonly stream: string;
  readonly id: string;
}

/**
 * Records the erasure of a reason, and returns whether it is now recorded. Without an order, or in a dry run, it only
 * looks.
 */
async function recordErasure(
  { journal }: Eraser,
  { stream, id }: Reason,
  order: ErasureOrder | undefined,
): Promise<Result<boolean>> {
  const data: ReasonErased['data'] = { id, cause: order?.cause ?? 'age' };
  const mayRecord = order !== undefined && !order.dryRun;
  if (stream === INCIDENTS.name) {
    const incidents = await journal.record(INCIDENTS, (all) =>
      mayRecord ? eraseIncidentReason(all, data) : [],
    );
    return ok(incidents.some((incident) => incident.incidentId === id && incident.erased));
  }
  const changed = await journal.change(STOPS, (stops) => {
    const decision = eraseStopReason(stops, data);
    return decision.ok && !mayRecord ? ok([]) : decision;
  });
  return changed.ok ? ok(changed.value.all.some((stop) => stop.stopId === id && stop.erased)) : changed;
}

/** Records the erasure, and then removes the payload. With no order, it only finishes one that is recorded. */
export async function eraseReason(
  eraser: Eraser,
  reason: Reason,
  order?: ErasureOrder,
): Promise<ReasonErasure[]> {
  const { store, voids } = eraser.reader;
  const { id } = reason;
  try {
    // This read is not verified. That is safe, because the payload is removed only if the verified stream records its
    // erasure.
    const given = (await voids.readCounting(reason.stream)).find(({ event }) => reasonGivenBy(event) === id);
    if (!given?.payload) return [];
    const announced = await recordErasure(eraser, reason, order);
    if (!announced.ok) return order ? [{ id, outcome: 'stop_active' }] : [];
    const isRecorded = announced.value;
    if (isRecorded && !order?.dryRun) await store.erasePayloads([given.event]);
    return isRecorded || order?.dryRun ? [{ id, outcome: 'reason_erased' }] : [];
  } catch (error) {
    if (!(error instanceof IntegrityError)) throw error;
    return [{ id, outcome: 'reason_untrusted', message: error.message }];
  }
}
