import { REPEATS, SECONDS } from './settings.js';

export const rounded = (value) => Number(value.toPrecision(4));

export const percentile = (values, share) =>
  Float64Array.from(values).sort()[Math.ceil(share * values.length) - 1];

/** Keeps `inFlight` callers busy, and counts the calls that end in the `seconds` after the warm-up. */
export async function underLoad(call, { inFlight, warmUpSeconds, seconds = SECONDS }) {
  const opensAtMs = performance.now() + warmUpSeconds * 1000;
  const closesAtMs = opensAtMs + seconds * 1000;
  const durationsMs = [];
  async function keepCalling() {
    for (let startMs = performance.now(); startMs < closesAtMs;) {
      await call();
      const endMs = performance.now();
      if (endMs >= opensAtMs && endMs < closesAtMs) durationsMs.push(endMs - startMs);
      startMs = endMs;
    }
  }
  await Promise.all(Array.from({ length: inFlight }, keepCalling));
  return {
    perSecond: durationsMs.length / seconds,
    medianMs: percentile(durationsMs, 0.5),
    p99Ms: percentile(durationsMs, 0.99),
  };
}

/** Each figure's median over several runs, beside what each run gave. */
export function mediansOf(results) {
  const summarise = (figure) => {
    const runs = results.map((result) => rounded(result[figure]));
    return [figure, { median: percentile(runs, 0.5), runs }];
  };
  return Object.fromEntries(Object.keys(results[0]).map(summarise));
}

export async function repeated(measure) {
  const results = [];
  for (let run = 0; run < REPEATS; run++) results.push(await measure());
  return mediansOf(results);
}
