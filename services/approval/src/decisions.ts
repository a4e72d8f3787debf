import type { Configuration } from '@countersign/config';
import { findUnresolvedHolder } from '@countersign/containment';
import { ok, STOPS, TOKENS, type Proposal, type Result } from '@countersign/core';
import { findVisible, validVoters, type PersonPrincipal } from '@countersign/identity';
import { commandProposal, type LoadedProposal } from '@countersign/log';
import { endingOrDeadlineUnder } from '@countersign/rules';
import type { Approval } from './approval.ts';
import { escalateIfDue } from './escalation.ts';
import { signedVoteOf, type SubmittedProof } from './signed-votes.ts';

/** A person who is deciding about one proposal. */
interface Deciding {
  readonly principal: PersonPrincipal;
  readonly configuration: Configuration;
  readonly id: string;
}

/**
 * Ends a proposal that the active configuration has made stale or expired. A vote may arrive before the background
 * check has done so, and must not count. Nor should it be refused because an escalation is yet to be recorded.
 */
async function endIfOutdated(context: Approval, configuration: Configuration, proposal: Proposal) {
  if (proposal.status !== 'pending') return;
  const { ending } = endingOrDeadlineUnder(configuration, proposal, context.world.nowMs());
  if (ending) await commandProposal(context, proposal.id, { type: 'EndWaiting', ending });
  else await escalateIfDue(context, configuration, proposal);
}

interface Ballot {
  readonly digest: string;
  readonly comment?: string;
  readonly proof?: SubmittedProof;
}

export async function approve(
  context: Approval,
  { principal, configuration, id }: Deciding,
  { digest, comment, proof: signed }: Ballot,
): Promise<Result<LoadedProposal>> {
  const { watcher, world } = context;
  const [found, stops, tokens] = await Promise.all([
    findVisible(context, principal, id),
    watcher.load(STOPS),
    watcher.load(TOKENS),
  ]);
  if (!found.ok) return found;
  const casting = { configuration, tokens, digest };
  const vote = signed
    ? await signedVoteOf(context, principal.voter, signed, casting)
    : ok({ voter: principal.voter });
  if (!vote.ok) return vote;
  await endIfOutdated(context, configuration, found.value.proposal);
  const { status, details } = found.value.proposal;
  const holder =
    status === 'pending' && details && (await findUnresolvedHolder(context, configuration, details.review));
  return commandProposal(context, id, (proposal) => ({
    type: 'ApproveProposal',
    ...vote.value,
    digest,
    comment,
    validVoters: validVoters(proposal, configuration, tokens),
    isTargetUnresolved: Boolean(holder),
    stopsRevision: stops.revision,
    configurationHash: configuration.hash,
    nowMs: world.nowMs(),
  }));
}

export async function reject(
  context: Approval,
  { principal, configuration, id }: Deciding,
  reason: string,
): Promise<Result<LoadedProposal>> {
  const found = await findVisible(context, principal, id);
  if (!found.ok) return found;
  await endIfOutdated(context, configuration, found.value.proposal);
  const { voter } = principal;
  return commandProposal(context, id, {
    type: 'RejectProposal',
    voter,
    reason,
    nowMs: context.world.nowMs(),
  });
}
