import { hadNoEffect, hashEvent, holdStream, IntegrityError, targetKeysFor } from '@countersign/core';
import type { HoldEvent, Proposal } from '@countersign/core';
import { loadProposal, type LogReader } from '@countersign/log';
import type { ServiceContext } from '@countersign/service';

/** How many later holders of a target are examined. */
const MAX_LATER_HOLDERS = 200;

/** Newest first. The last event is verified, and its chain of hashes vouches for those before it. */
async function recentHolders(reader: LogReader, targetKey: string): Promise<string[]> {
  const stream = holdStream(targetKey);
  const { head } = await reader.fold(stream);
  if (!head) return [];
  const from = Math.max(0, head.revision - MAX_LATER_HOLDERS);
  const stored = (await reader.store.read(stream.name, from)).slice(0, head.revision - from + 1);
  let expectedHash: string | null = head.hash;
  const voided = await reader.voids.among(stream.name, stored);
  return stored.toReversed().flatMap((one) => {
    const { event } = one;
    if (hashEvent(event) !== expectedHash)
      throw new IntegrityError(stream.name, event.revision, 'it is not the event that its successor names');
    expectedHash = event.previousHash;
    if (voided.has(one)) return [];
    return (event.data as unknown as HoldEvent['data']).holders.at(-1)?.proposalId ?? [];
  });
}

export interface LaterWrites {
  /** Those that took one of its targets after it, and have not ended without effect. */
  readonly writes: readonly Proposal[];
  /** False if there were too many to examine, or one could not be found. */
  readonly isComplete: boolean;
}

/** What has gone through Countersign to the targets of a write since it ran. */
export async function findLaterWrites(
  { reader, names }: Pick<ServiceContext, 'reader' | 'names'>,
  { id, facts, details }: Proposal,
): Promise<LaterWrites> {
  const keysByTarget =
    details?.review.targets?.map((target) => targetKeysFor(names, target)) ??
    facts.targetKeys.map((key) => [key]);
  const laterIds = new Set<string>();
  let isComplete = true;
  for (const keys of keysByTarget) {
    const holders = (
      await Promise.all(keys.flatMap((key) => (key ? [recentHolders(reader, key)] : [])))
    ).flat();
    const place = holders.indexOf(id);
    if (place < 0 || place > MAX_LATER_HOLDERS) isComplete = false;
    for (const holder of place < 0 ? holders : holders.slice(0, place)) laterIds.add(holder);
  }
  const found = await Promise.all([...laterIds].map((laterId) => loadProposal(reader, laterId)));
  return {
    writes: found.flatMap((entry) => (entry && !hadNoEffect(entry.proposal.status) ? [entry.proposal] : [])),
    isComplete: isComplete && !found.includes(undefined),
  };
}
