import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { isVoid } from '@countersign/core';
import { requireRightToErase } from '@countersign/erasure';
import type { LogReader } from '@countersign/log';
import type { Cursors } from '@countersign/views';

const CURSOR = 'void payloads';
const BATCH_SIZE = 500;

/** A void event belongs to no proposal or stop, so no erasure of those would ever reach its payload. */
export async function eraseVoidPayloads(
  { reader, cursors }: { readonly reader: LogReader; readonly cursors: Cursors },
  signal: AbortSignal,
): Promise<void> {
  const { store, voids } = reader;
  const [firstRetirement] = (await voids.retirements()).values();
  if (firstRetirement === undefined) return;
  for (let isFull = true; isFull && !signal.aborted;) {
    const entries = await store.readAll(cursors.get(CURSOR) ?? firstRetirement, BATCH_SIZE);
    const retirements = await voids.retirements();
    for (const entry of entries.filter((one) => isVoid(one, retirements) && one.event.payloadHash !== null)) {
      // A forgery could name the place of another event, whose payload must stay.
      const placed = await store.entryAt(entry.event.stream, entry.event.revision);
      if (placed?.position !== entry.position) continue;
      await requireRightToErase(reader);
      await store.erasePayloads([entry.event]);
    }
    const last = entries.at(-1);
    if (last) cursors.save(CURSOR, last.position);
    isFull = entries.length === BATCH_SIZE;
    await yieldToOthers();
  }
}
