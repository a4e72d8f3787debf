import type { Configuration } from '@countersign/config';
import { isRefusal, STOPS, TOKENS, type Refusal } from '@countersign/core';
import { findVisible } from '@countersign/http';
import { commandProposal, standingVoters } from '@countersign/runtime';
import type { Found, PersonPrincipal, ServiceContext } from '@countersign/runtime';

/** A person who is deciding about one proposal. */
export interface Deciding {
  readonly principal: PersonPrincipal;
  readonly configuration: Configuration;
  readonly id: string;
}

export async function approve(
  context: ServiceContext,
  { principal, configuration, id }: Deciding,
  { digest, comment }: { readonly digest: string; readonly comment?: string },
): Promise<Found | Refusal> {
  const { reader, world } = context;
  const [found, stops, tokens] = await Promise.all([
    findVisible(context, principal, id),
    reader.load(STOPS),
    reader.load(TOKENS),
  ]);
  if (isRefusal(found)) return found;
  return commandProposal(context, id, (proposal) => ({
    type: 'ApproveProposal',
    voter: principal.voter,
    digest,
    comment,
    standingVoters: standingVoters(proposal, configuration, tokens),
    stopsRevision: stops.revision,
    configurationHash: configuration.hash,
    nowMs: world.nowMs(),
  }));
}

export async function reject(
  context: ServiceContext,
  { principal, id }: Deciding,
  reason: string,
): Promise<Found | Refusal> {
  const found = await findVisible(context, principal, id);
  if (isRefusal(found)) return found;
  const { voter } = principal;
  return commandProposal(context, id, {
    type: 'RejectProposal',
    voter,
    reason,
    nowMs: context.world.nowMs(),
  });
}
