import type { PostgresServer } from './server.ts';

/** Counting takes longer as the log grows, so the pause between counts is this many times a count's duration. */
const COUNTING_SHARE = 1000;
const MAX_PAUSE_MS = 10 * 60_000;

/** We never delete an event, so the positions run from 1 without a gap. */
const COUNT_MISSING = 'SELECT coalesce(max(position), 0) - count(*) FROM countersign.events';

/**
 * Returns a function that says how many rows were deleted. The number is negative if rows were put before the first. It
 * waits for a count only the first time, or if it is asked to count afresh.
 */
export function createHoleCounter(server: PostgresServer): (afresh?: boolean) => Promise<number> {
  let missing: number | undefined;
  let againAtMs = 0;

  async function count(): Promise<number> {
    const startMs = performance.now();
    againAtMs = Infinity;
    try {
      missing = Number((await server.query<[string]>(COUNT_MISSING, [], 'slow'))[0]?.[0]);
      return missing;
    } finally {
      againAtMs = startMs + Math.min((performance.now() - startMs) * COUNTING_SHARE, MAX_PAUSE_MS);
    }
  }

  return async (afresh) => {
    if (afresh || missing === undefined) return count();
    // The statements that do the work meet the same outage, and report it.
    if (performance.now() >= againAtMs) count().catch(() => undefined);
    return missing;
  };
}
