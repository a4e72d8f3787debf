import type { Configuration } from '@countersign/config';
import { findUnresolvedHolder } from '@countersign/containment';
import { decide, fail, listStanding, ok, STANDING, STOPS, TOKENS } from '@countersign/core';
import type { Proposal, ProposalCommand, Refusal, Result, StandingGift } from '@countersign/core';
import { findVisible, validVoters, type PersonPrincipal } from '@countersign/identity';
import { commandProposal, type LoadedProposal } from '@countersign/log';
import { endingOrDeadlineUnder, standingGiftOf, type StandingRequest } from '@countersign/rules';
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
  readonly standing?: StandingRequest;
}

/**
 * Lists a standing approval before its vote is recorded, so that the agent's next write finds it. An entry whose vote
 * never comes grants nothing. What is wrong with the vote itself is said before what is wrong with its terms.
 */
async function listBeforeVoting(
  { journal, world }: Approval,
  { operation, proposal }: LoadedProposal,
  commandFor: (proposal: Proposal) => ProposalCommand,
  gift: Result<StandingGift | undefined>,
): Promise<Refusal | undefined> {
  const trial = decide(operation, { proposalId: proposal.id, ...commandFor(proposal) });
  if (!trial.ok) return trial.reason;
  if (!gift.ok) return gift.reason;
  if (!gift.value || !trial.value.some(({ type }) => type === 'VoteCast')) return undefined;
  const { forMs } = gift.value.bounds;
  const listed = await journal.change(STANDING, (register) =>
    listStanding(register, proposal, { forMs, nowMs: world.nowMs() }),
  );
  return listed.ok ? undefined : listed.reason;
}

export async function approve(
  context: Approval,
  { principal, configuration, id }: Deciding,
  { digest, comment, proof: signed, standing: asked }: Ballot,
): Promise<Result<LoadedProposal>> {
  const { watcher, world } = context;
  const [found, stops, tokens] = await Promise.all([
    findVisible(context, principal, id),
    watcher.load(STOPS),
    watcher.load(TOKENS),
  ]);
  if (!found.ok) return found;
  const gift = asked
    ? standingGiftOf(configuration, principal.voter, found.value.proposal, asked)
    : ok(undefined);
  const standing = gift.ok ? gift.value : undefined;
  const casting = { configuration, tokens, digest, standing: standing?.bounds };
  const vote = signed
    ? await signedVoteOf(context, principal.voter, signed, casting)
    : ok({ voter: principal.voter });
  if (!vote.ok) return vote;
  await endIfOutdated(context, configuration, found.value.proposal);
  const { status, details } = found.value.proposal;
  const holder =
    status === 'pending' && details && (await findUnresolvedHolder(context, configuration, details.review));
  const commandFor = (proposal: Proposal): ProposalCommand => ({
    type: 'ApproveProposal',
    ...vote.value,
    digest,
    comment,
    standing,
    validVoters: validVoters(proposal, configuration, tokens),
    isTargetUnresolved: Boolean(holder),
    stopsRevision: stops.revision,
    configurationHash: configuration.hash,
    nowMs: world.nowMs(),
  });
  const refusal = asked && (await listBeforeVoting(context, found.value, commandFor, gift));
  return refusal ? fail(refusal) : commandProposal(context, id, commandFor);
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
