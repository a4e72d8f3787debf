import { diffArrays } from 'diff';
import { spend, type Effort } from './effort.ts';

/** A stretch of two sequences. The ends are not part of it. */
export interface Run {
  readonly isSame: boolean;
  readonly beforeStart: number;
  readonly beforeEnd: number;
  readonly afterStart: number;
  readonly afterEnd: number;
}

/** Finding the fewest edits takes the square of their number. Past this, the sequences are first cut at anchors. */
const MAX_EDITS = 500;
const STEPS_PER_ITEM = 4;
const MAX_DEPTH = 8;

/** The places in the two sequences of items that are taken to be the same. Both lists rise. */
type Matches = readonly [before: number[], after: number[]];

/** Numbers the distinct items, and leaves out those that only one side has, since they cannot match. */
function sharedItems(before: readonly string[], after: readonly string[]) {
  const numbers = new Map<string, number>();
  for (const item of before) if (!numbers.has(item)) numbers.set(item, numbers.size);
  const sideOf = (items: readonly string[], isShared: (number: number) => boolean) => {
    const side = { items: [] as number[], places: [] as number[], counts: new Uint32Array(numbers.size) };
    items.forEach((item, place) => {
      const number = numbers.get(item);
      if (number === undefined || !isShared(number)) return;
      side.items.push(number);
      side.places.push(place);
      side.counts[number] = (side.counts[number] ?? 0) + 1;
    });
    return side;
  };
  const now = sideOf(after, () => true);
  return [sideOf(before, (number) => now.counts[number] !== 0), now] as const;
}

type Side = ReturnType<typeof sharedItems>[0];

function fewestEdits(was: Side, now: Side, effort: Effort): Matches | undefined {
  if (Math.abs(was.items.length - now.items.length) > MAX_EDITS) return undefined;
  // Half is kept for the anchors. Once nothing compares equal, the search soon reaches its most edits and ends.
  const floor = effort.steps / 2;
  const parts = diffArrays(was.items, now.items, {
    maxEditLength: Math.min(MAX_EDITS, Math.floor(Math.sqrt(Math.max(0, floor)))),
    comparator: (left, right) => --effort.steps > floor && left === right,
  });
  if (!parts || effort.steps <= floor) return undefined;
  const matches: Matches = [[], []];
  let [from, to] = [0, 0];
  for (const { added, removed, count } of parts) {
    for (let offset = 0; !added && !removed && offset < count; offset++) {
      matches[0].push(was.places[from + offset] as number);
      matches[1].push(now.places[to + offset] as number);
    }
    if (!added) from += count;
    if (!removed) to += count;
  }
  return matches;
}

/** The most pairs that are in the same order on both sides, by patience sorting. The first list rises already. */
function longestInOrder([froms, tos]: Matches): Matches {
  const tails: number[] = [];
  const previous = tos.map((to, pair) => {
    let [low, high] = [0, tails.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((tos[tails[middle] as number] as number) < to) low = middle + 1;
      else high = middle;
    }
    tails[low] = pair;
    return tails[low - 1];
  });
  const kept: number[] = [];
  for (let pair = tails.at(-1); pair !== undefined; pair = previous[pair]) kept.push(pair);
  kept.reverse();
  return [kept.map((pair) => froms[pair] as number), kept.map((pair) => tos[pair] as number)];
}

/** Pairs the items that both sides have equally often: the first with the first, and so on. */
function anchors(was: Side, now: Side): Matches {
  const firstOf = new Int32Array(now.counts.length);
  const nextOf = new Int32Array(now.items.length);
  for (let at = now.items.length - 1; at >= 0; at--) {
    const item = now.items[at] as number;
    nextOf[at] = firstOf[item] as number;
    firstOf[item] = at;
  }
  const pairs: Matches = [[], []];
  was.items.forEach((item, at) => {
    if (was.counts[item] !== now.counts[item]) return;
    const partner = firstOf[item] as number;
    firstOf[item] = nextOf[partner] as number;
    pairs[0].push(was.places[at] as number);
    pairs[1].push(now.places[partner] as number);
  });
  return longestInOrder(pairs);
}

/** Cuts two sequences into runs that are the same and runs that are not, by turns. Only equal items are ever the same. */
export function align(before: readonly string[], after: readonly string[], effort: Effort): Run[] {
  const runs: { -readonly [Key in keyof Run]: Run[Key] }[] = [];
  let [from, to] = [0, 0];

  function advance(isSame: boolean, beforeEnd: number, afterEnd: number): void {
    if (beforeEnd === from && afterEnd === to) return;
    const last = runs.at(-1);
    if (last?.isSame === isSame) [last.beforeEnd, last.afterEnd] = [beforeEnd, afterEnd];
    else runs.push({ isSame, beforeStart: from, beforeEnd, afterStart: to, afterEnd });
    [from, to] = [beforeEnd, afterEnd];
  }

  function matchUpTo(beforeEnd: number, afterEnd: number, depth: number): void {
    const [beforeStart, afterStart] = [from, to];
    if (!spend(effort, 'steps', STEPS_PER_ITEM * (beforeEnd - from + afterEnd - to))) return;
    const [was, now] = sharedItems(before.slice(from, beforeEnd), after.slice(to, afterEnd));
    if (was.items.length === 0) return;
    const fewest = fewestEdits(was, now, effort);
    const [froms, tos] = fewest ?? (depth < MAX_DEPTH ? anchors(was, now) : [[], []]);
    if (froms.length === 0) return void (effort.isCoarse = true);
    const passGap = (gapFrom: number, gapTo: number) =>
      fewest ? advance(false, gapFrom, gapTo) : alignUpTo(gapFrom, gapTo, depth + 1);
    froms.forEach((place, pair) => {
      passGap(beforeStart + place, afterStart + (tos[pair] as number));
      advance(true, from + 1, to + 1);
    });
    passGap(beforeEnd, afterEnd);
  }

  function alignUpTo(beforeEnd: number, afterEnd: number, depth: number): void {
    const most = Math.min(beforeEnd - from, afterEnd - to);
    let [head, tail] = [0, 0];
    while (head < most && before[from + head] === after[to + head]) head++;
    while (head + tail < most && before[beforeEnd - tail - 1] === after[afterEnd - tail - 1]) tail++;
    advance(true, from + head, to + head);
    if (head + tail < most) matchUpTo(beforeEnd - tail, afterEnd - tail, depth);
    advance(false, beforeEnd - tail, afterEnd - tail);
    advance(true, beforeEnd, afterEnd);
  }

  alignUpTo(before.length, after.length, 0);
  return runs;
}
