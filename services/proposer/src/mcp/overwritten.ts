import type { Configuration } from '@countersign/config';
import {
  hadNoEffect,
  hashEvent,
  holdStream,
  IntegrityError,
  type HoldEvent,
  type Proposal,
} from '@countersign/core';
import { findChangeSince } from '@countersign/resolver';
import { loadProposal, type LogReader } from '@countersign/runtime';
import type { Proposer } from '../proposer.ts';

/** How many later holders of a target are examined for one that wrote. */
const MAX_LATER_HOLDERS = 100;

/** Newest first. The last event is verified, and its chain of hashes vouches for those before it. */
async function recentHolders(reader: LogReader, targetKey: string): Promise<string[]> {
  const stream = holdStream(targetKey);
  const { head } = await reader.fold(stream);
  if (!head) return [];
  const from = Math.max(0, head.revision - MAX_LATER_HOLDERS);
  const stored = (await reader.store.read(stream.name, from)).slice(0, head.revision - from + 1);
  let expectedHash: string | null = head.hash;
  return stored.toReversed().flatMap(({ event }) => {
    if (hashEvent(event) !== expectedHash)
      throw new IntegrityError(stream.name, event.revision, 'it is not the event that its successor names');
    expectedHash = event.previousHash;
    return (event.data as unknown as HoldEvent['data']).holders.at(-1)?.proposalId ?? [];
  });
}

async function hasLaterWrite(reader: LogReader, proposal: Proposal, targetKey: string): Promise<boolean> {
  for (const holder of await recentHolders(reader, targetKey)) {
    if (holder === proposal.id) break;
    // A holder that went stale or was refused took the target, but wrote nothing.
    const later = await loadProposal(reader, holder);
    if (!later || !hadNoEffect(later.proposal.status)) return true;
  }
  return false;
}

/**
 * Whether another write or another hand has been at an executed write's target since. A target that cannot
 * be read shows no change: taking it for one would turn a retry during an outage into a second effect.
 */
export async function isOverwritten(
  { reader, connections }: Proposer,
  configuration: Configuration,
  proposal: Proposal,
): Promise<boolean> {
  for (const targetKey of proposal.facts.targetKeys) {
    if (await hasLaterWrite(reader, proposal, targetKey)) return true;
  }
  const change = await findChangeSince(connections.for(configuration), configuration, proposal);
  return change?.code === 'target_changed';
}
