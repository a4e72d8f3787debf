import { findUnresolvedHolder } from '@countersign/containment';
import type { Proposal } from '@countersign/core';
import type { Visit } from '../page.ts';
import { reasonNotToApprove } from './votes.ts';

/** Why the API would refuse this person's vote now, including what only the proposal's targets show. */
export async function findObstacleToVote(visit: Visit, proposal: Proposal): Promise<string | undefined> {
  const reason = reasonNotToApprove(visit, proposal);
  if (reason !== undefined || !proposal.details) return reason;
  const holder = await findUnresolvedHolder(visit.context, visit.configuration, proposal.details.review);
  return holder && 'This cannot be approved until the outcome of another write to its target is known.';
}
