import { hadNoEffect, holdStream, targetKeysFor, type HoldEvent, type Proposal } from '@countersign/core';
import { loadBystander, type LogReader } from '@countersign/log';
import type { ServiceContext } from '@countersign/service';

/** How many later holders of a target are examined. */
const MAX_LATER_HOLDERS = 200;

/** Newest first. */
async function recentHolders(reader: LogReader, targetKey: string): Promise<string[]> {
  const events = await reader.latest(holdStream(targetKey), MAX_LATER_HOLDERS + 1);
  return events
    .reverse()
    .flatMap(({ data }) => (data as unknown as HoldEvent['data']).holders.at(-1)?.proposalId ?? []);
}

interface LaterWrites {
  /** The proposals that took one of the write's targets later, except those that had no effect and hold it no more. */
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
  const found = await Promise.all([...laterIds].map((laterId) => loadBystander(reader, laterId)));
  return {
    writes: found.flatMap(({ proposal }) =>
      proposal && !hadNoEffect(proposal.status) && proposal.status !== 'pending' ? [proposal] : [],
    ),
    isComplete: isComplete && found.every(({ proposal }) => proposal),
  };
}
