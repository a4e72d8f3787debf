import {
  eraseIncidentReason,
  eraseStopReason,
  INCIDENTS,
  IntegrityError,
  reasonGivenBy,
  STOPS,
} from '@countersign/core';
import type { Decision, ReasonErased } from '@countersign/core';
import type { Eraser, Order } from './operations.ts';

export type ReasonOutcome = { readonly id: string } & (
  | { readonly outcome: 'reason_erased' | 'stop_active' }
  | { readonly outcome: 'reason_untrusted'; readonly message: string }
);

/** Where one stop's or incident's reason is recorded. */
export interface Reason {
  readonly stream: string;
  readonly id: string;
}

async function announce({ journal }: Eraser, { stream, id }: Reason, order: Order | undefined) {
  const data: ReasonErased['data'] = { id, cause: order?.cause ?? 'age' };
  const ordered = <Event>(decision: Decision<Event>) =>
    Array.isArray(decision) && (!order || order.dryRun) ? [] : decision;
  if (stream === STOPS.name) {
    const { state, refusal } = await journal.change(STOPS, (stops) => ordered(eraseStopReason(stops, data)));
    return { refusal, isRecorded: state.all.some((stop) => stop.stopId === id && stop.erased) };
  }
  const { state } = await journal.change(INCIDENTS, (all) => ordered(eraseIncidentReason(all, data)));
  return { isRecorded: state.some((incident) => incident.incidentId === id && incident.erased) };
}

/** Records the erasure, and then removes the payload. With no order, it only finishes one that is recorded. */
export async function eraseReason(eraser: Eraser, reason: Reason, order?: Order): Promise<ReasonOutcome[]> {
  const { store, voids } = eraser.reader;
  const { id } = reason;
  try {
    // Unverified, but the payload is removed only on the word of the verified stream.
    const given = (await voids.readCounting(reason.stream)).find(({ event }) => reasonGivenBy(event) === id);
    if (!given?.payload) return [];
    const { refusal, isRecorded } = await announce(eraser, reason, order);
    if (refusal) return order ? [{ id, outcome: 'stop_active' }] : [];
    if (isRecorded && !order?.dryRun) await store.erasePayloads([given.event]);
    return isRecorded || order?.dryRun ? [{ id, outcome: 'reason_erased' }] : [];
  } catch (error) {
    if (!(error instanceof IntegrityError)) throw error;
    return [{ id, outcome: 'reason_untrusted', message: error.message }];
  }
}
