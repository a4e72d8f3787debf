import { findUnresolvedHolder } from '@countersign/containment';
import type { Proposal } from '@countersign/core';
import type { Visit } from '../page.ts';
import { reasonNotToApprove } from './votes.ts';

export const HELD_BACK = 'This cannot be approved until the outcome of another write to its target is known.';

export const isHeldBack = async (
  { context, configuration }: Visit,
  { details }: Proposal,
): Promise<boolean> =>
  details !== undefined && (await findUnresolvedHolder(context, configuration, details.review)) !== undefined;

/** Why the API would refuse this person's vote now, including what only the proposal's targets show. */
export async function findObstacleToVote(visit: Visit, proposal: Proposal): Promise<string | undefined> {
  return reasonNotToApprove(visit, proposal) ?? ((await isHeldBack(visit, proposal)) ? HELD_BACK : undefined);
}
