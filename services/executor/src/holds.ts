import { statusOfHolder } from '@countersign/containment';
import {
  advanceOverflow,
  foldName,
  holdStream,
  isFinal,
  joinOverflow,
  markOfRound,
  overflowStream,
  roundOf,
  takeTarget,
  targetKeysFor,
} from '@countersign/core';
import type { Holder, Holders, HoldResult } from '@countersign/core';
import { loadBystander, loadProposal, type PreparedHold } from '@countersign/log';
import type { Executor, Job } from './executor.ts';

/** How many proposals are removed from an overflow at one time. */
const MAX_DEQUEUED = 200;

/** A target's holders with their statuses. Undefined if the taker has ended, or gone back to people. */
async function readHolders(
  { reader, watcher }: Executor,
  taker: Holder,
  recorded: Holders,
  formerKey: string | undefined,
) {
  // The order of holders is later read as the order of writes, so a proposal that has ended must not take the target.
  // If the target has never been held, no other executor can have run this proposal, and memory will do.
  const proposal = (await loadProposal(recorded.length > 0 ? reader : watcher, taker.proposalId))?.proposal;
  if (!proposal || isFinal(proposal.status) || roundOf(proposal) !== (taker.round ?? 0)) return undefined;
  const holders = recorded.length === 0 && formerKey ? await watcher.load(holdStream(formerKey)) : recorded;
  return Promise.all(
    holders.map(async (holder) => ({ ...holder, status: await statusOfHolder(reader, holder) })),
  );
}

async function tryToTake(
  executor: Executor,
  taker: Holder,
  targetKey: string,
  formerKey: string | undefined,
): Promise<HoldResult | undefined> {
  const gather = (recorded: Holders) => readHolders(executor, taker, recorded, formerKey);
  const { decided } = await executor.journal.recordWith(holdStream(targetKey), gather, (holders) => {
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
    !placed.has(id) && (await loadBystander(reader, id)).proposal?.status === 'approved';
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

const takerOf = ({ proposal, review }: Job): Holder => ({
  proposalId: proposal.id,
  conditional: review.conditional,
  ...markOfRound(roundOf(proposal)),
});

/** All executors take the targets in the same order, so two writes cannot deadlock. */
function targetKeysInOrder({ executor, review }: Job) {
  const byName = new Map(review.targets.map((target) => [foldName(target), target]));
  return [...byName]
    .sort(([left], [right]) => (left < right ? -1 : 1))
    .map(([, target]) => targetKeysFor(executor.names, target));
}

/**
 * If every target is free, gives the events that take them, to be appended with the start. That append fails if another
 * write has taken a target meanwhile, so a re-check that is made in between holds as if the targets were held.
 */
export async function prepareFreeHolds(job: Job): Promise<PreparedHold[] | undefined> {
  const { executor } = job;
  const taker = takerOf(job);
  const prepared: PreparedHold[] = [];
  for (const [targetKey, formerKey] of targetKeysInOrder(job)) {
    const stream = executor.reader.locate(holdStream(targetKey));
    const from = await executor.watcher.fold(stream);
    if (from.head && (await executor.watcher.load(overflowStream(targetKey))).length > 0) return undefined;
    const holders = await readHolders(executor, taker, from.state, formerKey);
    const hold = holders && takeTarget(holders, taker);
    if (hold?.outcome !== 'taken') return undefined;
    if (hold.events.length > 0) prepared.push({ stream, from, drafts: hold.events });
  }
  return prepared;
}

/**
 * As `prepareFreeHolds`, for a write that its agent performs. Such a write never joins a queue, since its agent may have
 * gone by its turn. It always takes its targets anew, because others pass over its hold while it awaits its agent.
 */
export async function prepareAgentsHolds(
  job: Job,
): Promise<PreparedHold[] | Exclude<HoldResult, { outcome: 'taken' }> | undefined> {
  const { executor } = job;
  const taker = takerOf(job);
  const prepared: PreparedHold[] = [];
  for (const [targetKey, formerKey] of targetKeysInOrder(job)) {
    const stream = executor.reader.locate(holdStream(targetKey));
    const from = await executor.watcher.fold(stream);
    const holders = await readHolders(executor, taker, from.state, formerKey);
    const others = holders?.filter(({ proposalId }) => proposalId !== taker.proposalId);
    const hold = others && takeTarget(others, taker);
    if (hold?.outcome !== 'taken') return hold;
    prepared.push({ stream, from, drafts: hold.events });
  }
  return prepared;
}

/** Takes the hold on every target, or a place among its waiters. Undefined if the proposal has ended meanwhile. */
export async function takeTargets(job: Job): Promise<HoldResult | undefined> {
  const { executor, proposal } = job;
  const { journal } = executor;
  const taker = takerOf(job);
  for (const [targetKey, formerKey] of targetKeysInOrder(job)) {
    const ahead = await findAheadInOverflow(executor, proposal.id, targetKey);
    if (ahead) return { outcome: 'full', holder: ahead, events: [] };
    const hold = await tryToTake(executor, taker, targetKey, formerKey);
    if (hold?.outcome === 'full')
      await journal.record(overflowStream(targetKey), (queued) => joinOverflow(queued, proposal.id));
    if (hold?.outcome !== 'taken') return hold;
  }
  return { outcome: 'taken', events: [] };
}
