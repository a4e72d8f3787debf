import { setImmediate as yieldToOthers, setTimeout as sleep } from 'node:timers/promises';

/** A pass over a value of this weight takes a few milliseconds. */
export const LARGE_WEIGHT = 256 * 1024;
/** How long the thread is left to other work after a pass, as a part of the time that the pass took. */
const REST = 1 / 2;

/** There is one thread, however many services share the process. */
let lastRest: Promise<void> = Promise.resolve();

/** The pass runs as soon as its turn is given, and so has ended when the event loop next comes round. */
async function restAfterPass(): Promise<void> {
  const startMs = performance.now();
  await yieldToOthers();
  await sleep((performance.now() - startMs) * REST);
}

/**
 * Await this before each pass over a value that may be large, since one can hold the thread for some tenths of a second.
 * Such passes take turns, with a rest after each. Merely yielding would not do: a small request needs a dozen turns of
 * the event loop, and one more for each connection that waits to be accepted, and every turn would hold a pass.
 */
export function turnToWorkOn(weight: number): Promise<void> | undefined {
  if (weight <= LARGE_WEIGHT) return undefined;
  const turn = lastRest;
  lastRest = turn.then(restAfterPass);
  return turn;
}
