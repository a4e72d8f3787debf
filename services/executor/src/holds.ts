import { foldName, holdStream, isFinal, overflowStream, takeTarget, targetKeysFor } from '@countersign/core';
import type { Holder, OverflowEvent, Take } from '@countersign/core';
import { loadProposal } from '@countersign/log';
import type { Executor, Job } from './executor.ts';

/** Bounds the work of one step. */
const MAX_DEQUEUED = 200;

async function tryToTake(
  { journal, reader }: Executor,
  taker: Holder,
  targetKey: string,
  formerKey: string | undefined,
): Promise<Take | undefined> {
  const tried: { take?: Take } = {};
  await journal.change(holdStream(targetKey), async (recorded) => {
    // The order of holders is the order of writes, so one that has ended must not take a place after later ones.
    const status = (await loadProposal(reader, taker.proposalId))?.proposal.status;
    tried.take = undefined;
    if (!status || isFinal(status)) return [];
    const holders = recorded.length === 0 && formerKey ? await reader.load(holdStream(formerKey)) : recorded;
    const found = await Promise.all(holders.map(({ proposalId }) => loadProposal(reader, proposalId)));
    // A holder that cannot be found may have done anything.
    const known = holders.map((holder, index) => ({
      ...holder,
      status: found[index]?.proposal.status ?? 'unknown',
    }));
    tried.take = takeTarget(known, taker);
    return tried.take.events;
  });
  return tried.take;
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
  const { state } = await journal.change(stream, async (queued) => {
    let count = 0;
    for (const id of queued.slice(0, MAX_DEQUEUED)) {
      if (await needsPlace(id)) break;
      count++;
    }
    const events: OverflowEvent[] = count > 0 ? [{ type: 'WritesDequeued', data: { count } }] : [];
    return count < queued.length ? [...events, ...queuing(queued, proposalId)] : events;
  });
  return state[state.indexOf(proposalId) - 1];
}

const queuing = (queued: readonly string[], queuedId: string): OverflowEvent[] =>
  queued.includes(queuedId) ? [] : [{ type: 'WriteQueued', data: { queuedId } }];

/**
 * Takes every target, in one order for all executors so that two moves cannot wait for each other.
 * Nothing, if another executor has ended the proposal meanwhile.
 */
export async function takeTargets({ executor, proposal, review }: Job): Promise<Take | undefined> {
  const { journal, names } = executor;
  const taker = { proposalId: proposal.id, conditional: review.conditional };
  const byName = new Map(review.targets.map((target) => [foldName(target), target]));
  for (const [, target] of [...byName].sort(([left], [right]) => (left < right ? -1 : 1))) {
    const [targetKey, formerKey] = targetKeysFor(names, target);
    const ahead = await findAheadInOverflow(executor, proposal.id, targetKey);
    if (ahead) return { outcome: 'full', holder: ahead, events: [] };
    const take = await tryToTake(executor, taker, targetKey, formerKey);
    if (take?.outcome === 'full')
      await journal.change(overflowStream(targetKey), (queued) => queuing(queued, proposal.id));
    if (take?.outcome !== 'taken') return take;
  }
  return { outcome: 'taken', events: [] };
}
