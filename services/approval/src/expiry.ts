import { isOverdue, operationStream } from '@countersign/core';
import { commandProposal, type ServiceContext } from '@countersign/runtime';

/** Records that a deadline has passed. A late vote is refused whether or not this has run yet. */
export async function expireIfOverdue(context: ServiceContext, operationId: string): Promise<undefined> {
  const proposal = (await context.reader.load(operationStream(operationId))).at(-1);
  const nowMs = context.world.nowMs();
  if (proposal?.status !== 'pending' || !isOverdue(proposal, nowMs)) return;
  await commandProposal(context, proposal.id, { type: 'ExpireProposal', nowMs });
}
