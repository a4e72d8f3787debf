import { setImmediate as yieldToOthers } from 'node:timers/promises';

const SLICE_MS = 2;

let sliceStartMs = 0;

/** Call it often in a long loop. SQLite answers at once, so nothing else would let a service's requests in. */
export async function pace(signal?: AbortSignal): Promise<void> {
  if (performance.now() - sliceStartMs < SLICE_MS) return;
  await yieldToOthers();
  sliceStartMs = performance.now();
  signal?.throwIfAborted();
}
