import {
  advanceOverflow,
  foldName,
  holdStream,
  isFinal,
  joinOverflow,
  overflowStream,
  takeTarget,
  targetKeysFor,
} from '@countersign/core';
import type { Holder, Holders, HoldResult } from '@countersign/core';
import { loadProposal } from '@countersign/log';
import type { Executor, Job } from './executor.ts';

/** How many proposals are removed from an overflow at one time. */
const MAX_DEQUEUED = 200;

async function tryToTake(
  { journal, reader }: Executor,
  taker: Holder,
  targetKey: string,
  formerKey: string | undefined,
): Promise<HoldResult | undefined> {
  const gather = async (recorded: Holders) => {
    // The order of holders is later read as the order of writes, so a proposal that has ended must not take the
    // target.
    const status = (await loadProposal(reader, taker.proposalId))?.proposal.status;
    if (!status || isFinal(status)) return undefined;
    const holders = recorded.length === 0 && formerKey ? await reader.load(holdStream(formerKey)) : recorded;
    const found = await Promise.all(holders.map(({ proposalId }) => loadProposal(reader, proposalId)));
    // A holder whose proposal cannot be found counts as `unknown`, since it may have had an effect.
    return holders.map((holder, index) => ({
      ...holder,
      status: found[index]?.proposal.status ?? 'unknown',
    }));
  };
  const { decided } = await journal.recordWith(holdStream(targetKey), gather, (holders) => {
    const hold = holders && takeTarget(holders, taker);
    return { hold, events: hold?.events ?? [] };
  });
  return decided.hold;
}

/**
 * The proposal just ahead of this one in the target's overflow, which this one joins if it is not empty. Undefined if
 * none is ahead.
 */
async function findAheadInOverflow(
  { journal, reader }: Executor,
  proposalId: string,
  targetKey: string,
): Promise<string | undefined> {
  const stream = overflowStream(targetKey);
  if ((await reader.load(stream)).length === 0) return undefined;
  const placed = new Set((await reader.load(holdStream(targetKey))).map((holder) => holder.proposalId));
  if (placed.has(proposalId)) return undefined;
  const needsPlace = async (id: string) =>
    !placed.has(id) && (await loadProposal(reader, id))?.proposal.status === 'approved';
  const gather = async (queued: readonly string[]) => {
    let servedCount = 0;
    for (const id of queued.slice(0, MAX_DEQUEUED)) {
      if (await needsPlace(id)) break;
      servedCount++;
    }
    return { queued, servedCount };
  };
  const { state } = await journal.recordWith(stream, gather, ({ queued, servedCount }) => ({
    events: advanceOverflow(queued, servedCount, proposalId),
  }));
  return state[state.indexOf(proposalId) - 1];
}

/**
 * Takes the hold on every target. All executors take them in the same order, so two writes cannot deadlock. Undefined
 * if another executor has ended the proposal meanwhile.
 */
export async function takeTargets({ executor, proposal, review }: Job): Promise<HoldResult | undefined> {
  const { journal, names } = executor;
  const taker = { proposalId: proposal.id, conditional: review.conditional };
  const byName = new Map(review.targets.map((target) => [foldName(target), target]));
  for (const [, target] of [...byName].sort(([left], [right]) => (left < right ? -1 : 1))) {
    const [targetKey, formerKey] = targetKeysFor(names, target);
    const ahead = await findAheadInOverflow(executor, proposal.id, targetKey);
    if (ahead) return { outcome: 'full', holder: ahead, events: [] };
    const hold = await tryToTake(executor, taker, targetKey, formerKey);
    if (hold?.outcome === 'full')
      await journal.record(overflowStream(targetKey), (queued) => joinOverflow(queued, proposal.id));
    if (hold?.outcome !== 'taken') return hold;
  }
  return { outcome: 'taken', events: [] };
}
