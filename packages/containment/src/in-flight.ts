import { isInFlight, STARTED_STATUSES, stopCovers, writeOf, type StopScope } from '@countersign/core';
import { loadListed, pagesOf } from '@countersign/search';
import type { Position } from '@countersign/store';
import type { SearchingContext } from './context.ts';
import { filterFor } from './scope-filter.ts';

const BATCH_SIZE = 500;

interface PlacedStop {
  readonly stopId: string;
  readonly scope: StopScope;
  /** A place in the log before the stop. */
  readonly after: Position | undefined;
}

/**
 * The proposals whose first start was recorded after the stop. An executor reads the stops after recording a start,
 * so these writes will never be sent.
 */
async function findFirstStartsUnder(
  { reader }: SearchingContext,
  { stopId, after }: PlacedStop,
): Promise<Set<unknown>> {
  const started = new Set<unknown>();
  for (let position = after, isStopped = false; ;) {
    const entries = await reader.store.readAll(position, BATCH_SIZE);
    for (const { type, data } of (await reader.voids.dropFrom(entries)).map(({ event }) => event)) {
      isStopped ||= type === 'StopSet' && data.stopId === stopId;
      if (isStopped && type === 'ExecutionStarted' && data.attempt === 1) started.add(data.proposalId);
    }
    if (entries.length < BATCH_SIZE) return started;
    position = entries.at(-1)?.position;
  }
}

/** The covered writes that started before the stop and have not ended, and so may still reach their target. */
export async function findInFlight(context: SearchingContext, stop: PlacedStop): Promise<string[]> {
  const open: string[] = [];
  for await (const ids of pagesOf(context.search, {
    statuses: STARTED_STATUSES,
    ...filterFor(stop.scope),
  })) {
    const { items: covered, untrusted } = await loadListed(context, ids, ({ proposal }) =>
      isInFlight(proposal) && stopCovers(stop.scope, writeOf(proposal)) ? proposal.id : undefined,
    );
    // Nothing shows that a write whose stream is damaged has ended.
    open.push(...covered, ...untrusted);
  }
  if (open.length === 0) return open;
  const heldBack = await findFirstStartsUnder(context, stop);
  return open.filter((id) => !heldBack.has(id));
}
