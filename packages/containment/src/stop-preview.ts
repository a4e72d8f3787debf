import type { Configuration } from '@countersign/config';
import {
  activeStops,
  namesCoveredBy,
  stagesUnder,
  STARTED_STATUSES,
  STOPS,
  stopsOver,
  WAITING_STATUSES,
} from '@countersign/core';
import type { CoveredNames, StopScope, StopsOver, StopStage } from '@countersign/core';
import { withDeadline } from '@countersign/process';
import { writersOf } from '@countersign/rules';
import { loadListed, pagesOf } from '@countersign/search';
import type { SearchingContext } from './context.ts';
import { describeIdleness } from './idle-stops.ts';
import { canonicalScope } from './operator-stops.ts';
import { filterFor } from './scope-filter.ts';

/** An operator is waiting to stop, so a part of the count soon is better than all of it late. */
const COUNT_TIMEOUT_MS = 2000;

type WriteCounts = Record<StopStage, number> & { readonly isComplete: boolean };

interface StopPreview extends CoveredNames {
  /** Why no write that the configuration allows could match. */
  readonly unmatched: string | undefined;
  readonly writes: WriteCounts;
  readonly stoppedBy: StopsOver;
}

/** It ends as soon as the caller hangs up, so that it takes no time from the stop that follows. */
async function countWrites(
  context: SearchingContext,
  scope: StopScope,
  caller: AbortSignal,
): Promise<WriteCounts> {
  const counts = { waiting: 0, approved: 0, started: 0 };
  const statuses = [...WAITING_STATUSES, 'running', ...STARTED_STATUSES] as const;
  const isComplete = await withDeadline(COUNT_TIMEOUT_MS, async ({ signal }) => {
    let untrustedCount = 0;
    for await (const ids of pagesOf(context.search, {
      statuses,
      exceptEffect: 'read',
      ...filterFor(scope),
    })) {
      const { untrusted } = await loadListed(context, ids, ({ proposal }) => {
        signal.throwIfAborted();
        caller.throwIfAborted();
        for (const stage of stagesUnder(scope, proposal)) counts[stage]++;
      });
      untrustedCount += untrusted.length;
    }
    return untrustedCount === 0;
  }).catch(() => false);
  return { ...counts, isComplete };
}

/**
 * What a stop would cover, by the rules that setting and enforcing it use. It is asked while an operator types, so it
 * looks only at open writes, and never searches the whole history.
 */
export async function previewStop(
  context: SearchingContext,
  configuration: Configuration,
  asked: StopScope,
  signal: AbortSignal,
): Promise<StopPreview> {
  const scope = canonicalScope(asked);
  const [writes, stops] = await Promise.all([
    countWrites(context, scope, signal),
    context.reader.load(STOPS),
  ]);
  const names = namesCoveredBy(scope, writersOf(configuration));
  const unmatched = describeIdleness(scope, configuration);
  return { ...names, unmatched, writes, stoppedBy: stopsOver(activeStops(stops), { scope }) };
}
