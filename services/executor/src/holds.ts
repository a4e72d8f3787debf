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

/** Bounds the work of one step. */
const MAX_DEQUEUED = 200;

async function tryToTake(
  { journal, reader }: Executor,
  taker: Holder,
  targetKey: string,
  formerKey: string | undefined,
): Promise<HoldResult | undefined> {
  const gather = async (recorded: Holders) => {
    // The order of holders is the order of writes, so one that has ended must not take a place after later ones.
    const status = (await loadProposal(reader, taker.proposalId))?.proposal.status;
    if (!status || isFinal(status)) return undefined;
    const holders = recorded.length === 0 && formerKey ? await reader.load(holdStream(formerKey)) : recorded;
    const found = await Promise.all(holders.map(({ proposalId }) => loadProposal(reader, proposalId)));
    // A holder that cannot be found may have done anything.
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

/** Whom a write must let go first, of those that found no room among the waiters. It queues behind them. */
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
 * Takes every target, in one order for all executors so that two moves cannot wait for each other.
 * Nothing, if another executor has ended the proposal meanwhile.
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
