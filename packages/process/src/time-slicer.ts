import { setImmediate as yieldToOthers, setTimeout as sleep } from 'node:timers/promises';

const SLICE_MS = 5;
const MAX_REST_MS = 100;

/** Cuts one long job into slices of a few milliseconds. Await one of its methods after each small step. */
export class TimeSlicer {
  private sliceStartMs = performance.now();

  /** Lets whatever is waiting run, and then goes on at once. */
  readonly giveWay = (): Promise<void> => this.endSlice(() => yieldToOthers());

  /** For background work. It rests as long as it has worked, which leaves live work half of the thread and the store. */
  readonly rest = (): Promise<void> => this.endSlice((workedMs) => sleep(Math.min(workedMs, MAX_REST_MS)));

  private async endSlice(wait: (workedMs: number) => Promise<unknown>): Promise<void> {
    const workedMs = performance.now() - this.sliceStartMs;
    if (workedMs < SLICE_MS) return;
    await wait(workedMs);
    this.sliceStartMs = performance.now();
  }
}
