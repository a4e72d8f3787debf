import { setImmediate } from 'node:timers/promises';

/** Runs seeds one after another, and adds up what they reached. `onFailure` may return true to stop early. */
export async function runSeeds(simulate, { from, count, stride = 1, trace, without, onFailure }) {
  const totals = { seeds: 0, steps: 0, simulatedMs: 0, counts: {}, failures: [] };
  const rejections = [];
  const onRejection = (error) =>
    rejections.push({ promise: 'errors', message: `Unhandled: ${error?.stack}` });
  process.on('unhandledRejection', onRejection);
  try {
    for (let seed = from; totals.seeds < count; seed += stride) {
      const { violations, counts, steps, simulatedMs } = await simulate(seed, { trace, without });
      // A run seldom leaves the queue of ticks, and rejections are reported only outside it.
      await setImmediate();
      totals.seeds++;
      totals.steps += steps;
      totals.simulatedMs += simulatedMs;
      for (const name in counts) totals.counts[name] = (totals.counts[name] ?? 0) + counts[name];
      violations.push(...rejections.splice(0));
      if (violations.length === 0) continue;
      totals.failures.push({ seed, violations });
      if (onFailure?.({ seed, violations })) break;
    }
  } finally {
    process.off('unhandledRejection', onRejection);
  }
  return totals;
}
