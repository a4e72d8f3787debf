import {
  hasUsed,
  isTranslated,
  lapseOf,
  OVERTAKEN,
  standingIdUsedBy,
  standingUsesStream,
  StoreUnavailableError,
  unmetBy,
  usesLeftOf,
} from '@countersign/core';
import type { Requirement, Result, StandingRecord, StandingUseEvent, StandingUses } from '@countersign/core';
import { withoutForgedVotes } from '@countersign/identity';
import { loadStanding, type PreparedUse } from '@countersign/log';
import { standingAuthorisationOf, standingStateOf } from '@countersign/rules';
import { isSameDestination } from '@countersign/targets';
import type { Job } from './executor.ts';
import { situationOf } from './moment.ts';

const MAX_LOST_RACES = 100;

/** Whether the standing approval that let a write through still meets all that policy asks for it. */
export async function isStillCovered(
  job: Job,
  standingId: string,
  asked: readonly Requirement[],
): Promise<boolean> {
  const { executor, configuration, proposal, action } = job;
  const call = await situationOf(job);
  const record = await loadStanding(executor.reader, standingId, executor.watcher);
  const shown = record?.origin.details?.review;
  // An address may come from the environment, which policy does not see.
  if (!shown || !isTranslated(shown) || !isSameDestination(job.connections, shown, action)) return false;
  const { votes } = await withoutForgedVotes(executor.watcher, record.origin);
  const state = standingStateOf(record, configuration, executor.world.nowMs(), votes);
  const authorisation = standingAuthorisationOf(configuration, state, { action, call, asked });
  return !lapseOf(state, proposal) && unmetBy(authorisation, asked, proposal).length === 0;
}

export const USED_UP = 'used_up';

const isUsedUp = ({ maxUses }: StandingRecord, uses: StandingUses) => usesLeftOf({ maxUses, uses }) === 0;

/**
 * Runs `commit` with the write's use of its standing approval, if it has yet to have one. The use is appended at an
 * expected revision, so of all executors only one gets the last.
 */
export async function withUse<Value>(
  { executor, proposal }: Job,
  commit: (uses: readonly PreparedUse[]) => Promise<Result<Value>>,
): Promise<Result<Value> | typeof USED_UP> {
  const { reader, watcher, journal } = executor;
  const standingId = standingIdUsedBy(proposal);
  if (standingId === undefined || proposal.execution) return commit([]);
  const record = await loadStanding(reader, standingId, watcher);
  if (!record) return USED_UP;
  const stream = standingUsesStream(standingId);
  const drafts = [{ type: 'StandingUsed', data: { standingId, usedBy: proposal.id } } as const];
  return journal.turns.take(standingId, async () => {
    let from = await reader.fold(stream);
    for (let lost = 0; lost < MAX_LOST_RACES; lost++) {
      // A store that appends to one stream at a time may have recorded the use without its start.
      if (hasUsed(from.state, proposal)) return commit([]);
      if (isUsedUp(record, from.state)) return USED_UP;
      const committed = await commit([{ stream, from, drafts }]);
      if (committed.ok || committed.reason.code !== OVERTAKEN.reason.code) return committed;
      const { count } = from.state;
      from = await reader.fold(stream);
      // The first try may have lost only to a note in the proposal's own stream.
      if (from.state.count === count && lost > 0) return committed;
    }
    throw new StoreUnavailableError(
      `Stream ${stream.name} is too contended: ${MAX_LOST_RACES} appends lost in a row.`,
    );
  });
}

/** For a read, which has no start to be counted with. False if the standing approval has no use left for it. */
export async function useForRead({ executor, proposal }: Job): Promise<boolean> {
  const standingId = standingIdUsedBy(proposal);
  if (standingId === undefined) return true;
  const record = await loadStanding(executor.reader, standingId, executor.watcher);
  if (!record) return false;
  const uses = await executor.journal.record(standingUsesStream(standingId), (before): StandingUseEvent[] =>
    hasUsed(before, proposal) || isUsedUp(record, before)
      ? []
      : [{ type: 'StandingUsed', data: { standingId, usedBy: proposal.id } }],
  );
  return hasUsed(uses, proposal);
}
