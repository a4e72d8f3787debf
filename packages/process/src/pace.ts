import { setImmediate as yieldToOthers } from 'node:timers/promises';

const SLICE_MS = 2;

let sliceStartMs = 0;

/**
 * Call this often in a long loop, to let other work run every few milliseconds. SQLite answers synchronously, so
 * awaiting it never yields to the event loop.
 */
export async function pace(signal?: AbortSignal): Promise<void> {
  if (performance.now() - sliceStartMs < SLICE_MS) return;
  await yieldToOthers();
  sliceStartMs = performance.now();
  signal?.throwIfAborted();
}
