import { foldName, holdStream, isFinal, takeTarget, targetKeysFor, type Take } from '@countersign/core';
import { loadProposal } from '@countersign/runtime';
import type { Job } from './executor.ts';

/**
 * Takes every target, in one order for all executors so that two moves cannot wait for each other.
 * Nothing, if another executor has ended the proposal meanwhile.
 */
export async function takeTargets({ executor, proposal, review }: Job): Promise<Take | undefined> {
  const { journal, reader, names } = executor;
  const taker = { proposalId: proposal.id, conditional: review.conditional };
  const byName = new Map(review.targets.map((target) => [foldName(target), target]));
  for (const [, target] of [...byName].sort(([left], [right]) => (left < right ? -1 : 1))) {
    const [targetKey, formerKey] = targetKeysFor(names, target);
    const tried: { take?: Take } = {};
    await journal.change(holdStream(targetKey), async (recorded) => {
      // The order of holders is the order of writes, so one that has ended must not take a place after later ones.
      const status = (await loadProposal(reader, proposal.id))?.proposal.status;
      tried.take = undefined;
      if (!status || isFinal(status)) return [];
      const holders =
        recorded.length === 0 && formerKey ? await reader.load(holdStream(formerKey)) : recorded;
      const found = await Promise.all(holders.map(({ proposalId }) => loadProposal(reader, proposalId)));
      // A holder that cannot be found may have done anything.
      const known = holders.map((holder, index) => ({
        ...holder,
        status: found[index]?.proposal.status ?? 'unknown',
      }));
      tried.take = takeTarget(known, taker);
      return tried.take.events;
    });
    if (tried.take?.outcome !== 'taken') return tried.take;
  }
  return { outcome: 'taken', events: [] };
}
