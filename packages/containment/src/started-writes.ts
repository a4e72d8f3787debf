import { STARTED_STATUSES, wasUnderWayAt, type Stop } from '@countersign/core';
import { tryWithin, type Deadline } from '@countersign/process';
import { loadListed, pagesOf } from '@countersign/search';
import { LRUCache } from 'lru-cache';
import type { SearchingContext } from './context.ts';

/** An operator must be able to see and lift stops however slow the views are. */
const SEARCH_TIMEOUT_MS = 2000;
const MAX_REMEMBERED_STOPS = 100;

/** An index that is still filling in history would leave writes out, so it is not asked. */
const ifIndexed = <Value>({ search }: SearchingContext, find: (deadline: Deadline) => Promise<Value>) =>
  search.isComplete() ? tryWithin(SEARCH_TIMEOUT_MS, find) : undefined;

/** For each stop's id, the writes that it came too late for and that have not ended. Undefined if that is not known yet. */
export const findOpenUnder = async (
  context: SearchingContext,
  stops: readonly Stop[],
): Promise<ReadonlyMap<string, readonly string[]> | undefined> =>
  ifIndexed(context, async ({ signal }) => {
    const found = new Map(stops.map(({ stopId }) => [stopId, [] as string[]]));
    if (stops.length === 0) return found;
    for await (const ids of pagesOf(context.search, { statuses: STARTED_STATUSES })) {
      const { untrusted } = await loadListed(context, ids, ({ proposal }) => {
        signal.throwIfAborted();
        for (const stop of stops)
          if (wasUnderWayAt(stop, proposal)) found.get(stop.stopId)?.push(proposal.id);
      });
      // Nothing shows that a write whose stream is damaged has ended, or what it touches.
      for (const open of found.values()) open.push(...untrusted);
    }
    return found;
  });

/** No write joins these once the stop is set. The search is costly on a long log, and an open page asks every second. */
const candidatesByStop = new LRUCache<string, Promise<string[]>>({ max: MAX_REMEMBERED_STOPS });

function findCandidates({ search }: SearchingContext, { scope, setAtMs, origin }: Stop): Promise<string[]> {
  const { agent = null, action = null } = scope;
  const finding =
    candidatesByStop.get(origin.hash) ??
    search.findEffects({ agent, action, sinceMs: setAtMs, untilMs: setAtMs });
  candidatesByStop.set(origin.hash, finding);
  finding.catch(() => candidatesByStop.delete(origin.hash));
  return finding;
}

/** The writes that a stop came too late for, with those that have since taken effect. Undefined if that is not known yet. */
export const findStartedUnder = async (
  context: SearchingContext,
  stop: Stop,
): Promise<string[] | undefined> =>
  ifIndexed(context, async ({ signal }) => {
    const { items, untrusted } = await loadListed(
      context,
      await findCandidates(context, stop),
      ({ proposal }) => {
        signal.throwIfAborted();
        return wasUnderWayAt(stop, proposal) ? proposal.id : undefined;
      },
    );
    return [...items, ...untrusted];
  });
