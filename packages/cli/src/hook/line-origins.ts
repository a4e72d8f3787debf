/** For each new line, the index of the old line that it repeats, if any. */
export type Origins = readonly (number | undefined)[];

export function originsOf(old: readonly string[], next: readonly string[]): Origins {
  const shorter = Math.min(old.length, next.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === next[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  const places = new Map(old.map((line, index) => [line, index]));
  let last = head - 1;
  return next.map((line, index) => {
    if (index < head) return index;
    if (index >= next.length - tail) return index + old.length - next.length;
    const origin = old[last + 1] === line ? last + 1 : line.trim() ? places.get(line) : undefined;
    last = origin ?? last;
    return origin;
  });
}

/** Keeps the most lines that are still in their old order. The others have moved. */
export function withoutMoves(origins: Origins): Origins {
  interface Run {
    readonly at: number;
    readonly origin: number;
    readonly before?: Run;
  }
  // For each length, the rising run that ends lowest.
  const runs: Run[] = [];
  for (const [at, origin] of origins.entries()) {
    if (origin === undefined) continue;
    let [low, high] = [0, runs.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((runs[middle] as Run).origin < origin) low = middle + 1;
      else high = middle;
    }
    runs[low] = { at, origin, before: runs[low - 1] };
  }
  const kept = new Array<number | undefined>(origins.length).fill(undefined);
  for (let run = runs.at(-1); run; run = run.before) kept[run.at] = run.origin;
  return kept;
}
