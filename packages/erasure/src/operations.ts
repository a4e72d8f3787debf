import {
  erasedIn,
  ifDamaged,
  isFinal,
  isReachedBy,
  operationIdOfStream,
  OPERATIONS,
  operationStream,
} from '@countersign/core';
import type { Erased, ErasureEvent, Operation, Status, StoredEvent } from '@countersign/core';
import type { ServiceContext } from '@countersign/service';
import { requireRightToErase } from './right.ts';

export type Eraser = Pick<ServiceContext, 'reader' | 'journal'>;

export interface ErasureOrder {
  readonly erased: Erased;
  readonly cause: ErasureEvent['data']['cause'];
  /** Leaves alone an operation that has changed since then. */
  readonly endedByMs?: number;
  readonly dryRun?: boolean;
}

export type OperationErasure = { readonly operationId: string } & (
  | { readonly outcome: 'erased'; readonly proposalId: string; readonly payloads: number }
  | { readonly outcome: 'open'; readonly proposalId: string; readonly status: Status }
  | { readonly outcome: 'untrusted'; readonly message: string }
);

/** A stream's events that count, unverified, and the revisions of those whose payloads the store still holds. */
async function readHeld({ store, voids }: Eraser['reader'], stream: string) {
  const [events, heldRevisions] = [[] as StoredEvent[], new Set<number>()];
  // Only a page of payloads is in memory at a time, since an operation may have many large ones.
  for (let isFull = true; isFull;) {
    const page = await store.read(stream, events.length, undefined, { limit: OPERATIONS.pageSize });
    for (const { event, payload } of page) {
      events.push({ event });
      if (payload) heldRevisions.add(event.revision);
    }
    isFull = page.length === OPERATIONS.pageSize;
  }
  const voided = await voids.among(stream, events);
  return { history: events.filter((stored) => !voided.has(stored)), heldRevisions };
}

/** How many payloads are left to remove, and whether any of them needs a new `PayloadsErased` event first. */
function workLeft(
  { history, heldRevisions }: Awaited<ReturnType<typeof readHeld>>,
  erased: Erased | undefined,
) {
  const announced = new Set(erasedIn(history));
  const held = history.filter(({ event }) => heldRevisions.has(event.revision));
  const fresh = held.filter(
    (stored) => erased && isReachedBy(erased, stored.event.type) && !announced.has(stored),
  );
  return {
    payloads: fresh.length + held.filter((stored) => announced.has(stored)).length,
    isNew: fresh.length > 0,
  };
}

const isDueFor = (operation: Operation, { endedByMs = Infinity }: ErasureOrder) =>
  operation.every(({ status, updatedAtMs }) => isFinal(status) && updatedAtMs <= endedByMs);

/**
 * Records an operation's erasure, and returns the events whose payloads must go. Without an order it records nothing,
 * and returns those of earlier erasures.
 */
async function recordErasure(
  { reader, journal }: Eraser,
  operationId: string,
  order: ErasureOrder | undefined,
  requireRight: () => Promise<void>,
) {
  const stream = operationStream(operationId);
  // This read is not verified. That is safe, because it is used only to skip operations with nothing to erase.
  const held = await readHeld(reader, stream.name);
  const { payloads, isNew } = workLeft(held, order?.erased);
  if (payloads === 0) return undefined;
  if (!order?.dryRun) await requireRight();
  const gather = async (operation: Operation) => ({
    isDue: !order || !isNew || isDueFor(operation, order),
    // Read again, since another projector may have got there first.
    needsEvent: isNew && workLeft(await readHeld(reader, stream.name), order?.erased).isNew,
  });
  const { state, decided } = await journal.recordWith(stream, gather, ({ isDue, needsEvent }) => {
    const events: ErasureEvent[] =
      order && !order.dryRun && isDue && needsEvent
        ? [{ type: 'PayloadsErased', data: { erased: order.erased, cause: order.cause } }]
        : [];
    return { isDue, events };
  });
  const open = state.find(({ status }) => !isFinal(status));
  if (!decided.isDue) {
    const outcome: OperationErasure | undefined = open && {
      operationId,
      outcome: 'open',
      proposalId: open.id,
      status: open.status,
    };
    return outcome && { outcome, events: [] };
  }
  const outcome: OperationErasure = {
    operationId,
    outcome: 'erased',
    proposalId: state.at(-1)?.id ?? '',
    payloads,
  };
  const erased = order?.dryRun ? [] : erasedIn(await reader.history(stream, { withoutPayloads: true }));
  return {
    outcome,
    events: erased.map(({ event }) => ({ event, isHeld: held.heldRevisions.has(event.revision) })),
  };
}

/**
 * Appends each erasure before it removes anything, so a payload is never missing without a record. It also finishes
 * any erasure that a crash left half done, which is all that it does without an order.
 */
export async function eraseOperations(
  eraser: Eraser,
  streams: Iterable<string>,
  order?: ErasureOrder,
): Promise<OperationErasure[]> {
  const operationIds = new Set([...streams].flatMap((stream) => operationIdOfStream(stream) ?? []));
  let checking: Promise<void> | undefined;
  const requireRight = () => (checking ??= requireRightToErase(eraser.reader));
  const attempt = (operationId: string) =>
    recordErasure(eraser, operationId, order, requireRight).catch(
      ifDamaged(({ message }) => ({
        outcome: { operationId, outcome: 'untrusted', message } as const,
        events: [],
      })),
    );
  const announced = (await Promise.all([...operationIds].map(attempt))).filter((one) => one !== undefined);
  const reached = announced.flatMap(({ events }) => events);
  // A writer that lost a race may have left a payload beside an event that has none. Reads do not show such payloads,
  // so they are removed first. After a crash a visible payload then remains, and the next run finishes the job.
  for (const isHeld of [false, true]) {
    const events = reached.flatMap((one) => (one.isHeld === isHeld ? [one.event] : []));
    if (events.length > 0) await eraser.reader.store.erasePayloads(events);
  }
  return announced.map(({ outcome }) => outcome);
}
