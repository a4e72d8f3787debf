import { foldName, holdStream, takeTarget, targetKeysFor, type Take } from '@countersign/core';
import { loadProposal } from '@countersign/runtime';
import type { Job } from './executor.ts';

/** Takes every target, in one order for all executors so that two moves cannot wait for each other. */
export async function takeTargets({ executor, proposal, review }: Job): Promise<Take['outcome']> {
  const { journal, reader, names } = executor;
  const taker = { proposalId: proposal.id, conditional: review.conditional };
  const byName = new Map(review.targets.map((target) => [foldName(target), target]));
  for (const [, target] of [...byName].sort(([left], [right]) => (left < right ? -1 : 1))) {
    const [targetKey, formerKey] = targetKeysFor(names, target);
    const { refusal } = await journal.change(holdStream(targetKey), async (recorded) => {
      const holders =
        recorded.length === 0 && formerKey ? await reader.load(holdStream(formerKey)) : recorded;
      const found = await Promise.all(holders.map(({ proposalId }) => loadProposal(reader, proposalId)));
      // A holder that cannot be found may have done anything.
      const known = holders.map((holder, index) => ({
        ...holder,
        status: found[index]?.proposal.status ?? 'unknown',
      }));
      const take = takeTarget(known, taker);
      return take.outcome === 'taken' ? take.events : { code: take.outcome, message: take.holder };
    });
    if (refusal) return refusal.code as Take['outcome'];
  }
  return 'taken';
}
