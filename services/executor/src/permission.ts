import {
  authorisationOf,
  denialOfLostAuthority,
  describeRequirement,
  endingOrDeadlineOf,
  EXPIRY,
  findBarringStop,
  isOverdue,
  isRevoked,
  nameAsker,
  standingIdUsedBy,
  TOKENS,
  unmetBy,
  withBudgetsPassed,
  writeOf,
} from '@countersign/core';
import type { Authorisation, Ending, Proposal, Requirement, Stop, Tokens, Write } from '@countersign/core';
import { validVoters, withoutForgedVotes } from '@countersign/identity';
import { loadStopsSince } from '@countersign/log';
import { judge, lifetimeMsUnder } from '@countersign/rules';
import type { Executor, Job } from './executor.ts';
import { situationOf } from './moment.ts';
import { end, type Withheld } from './outcomes.ts';
import { endingIfUncovered, planOf } from './plan-steps.ts';
import { isStillCovered } from './standing.ts';

const withdrawn = (code: string, message: string): Ending => ({ status: 'denied', code, message });

const EXPIRED: Ending = { status: 'expired', ...EXPIRY };

const FORGED = withdrawn(
  'forged_vote',
  "A vote does not bear the signature of its voter's passkey, so nothing was done. Tell an operator.",
);

const STANDING_ENDED = withdrawn(
  'approval_withdrawn',
  'The standing approval that let this through no longer covers it. Nothing was done.',
);

export const votesFallShortOf = (unmet: Requirement): Ending =>
  withdrawn(
    'approval_withdrawn',
    `The ${nameAsker(unmet)} needs ${describeRequirement(unmet)}, and the votes no longer meet that. Nothing was done.`,
  );

export const stoppedBy = ({ stopId }: Stop, message: string): Ending => ({
  status: 'stopped',
  code: 'stopped',
  stopId,
  message,
  // The stop's reason is not copied here, because it may name a person whom this proposal is not about.
  detail: `The stop is ${stopId}.`,
});

function endingIfAuthorityLost({ configuration, details }: Job): Ending | undefined {
  const denial = denialOfLostAuthority(configuration.document.agents, details);
  return denial && { status: 'denied', ...denial };
}

/** Why the write may run, counting only the votes that are genuine and still valid. */
export async function presentAuthorisation(job: Job, tokens: Tokens): Promise<Authorisation> {
  const { executor, configuration, proposal } = job;
  const votersOf = async (voted: Proposal) =>
    validVoters(await withoutForgedVotes(executor.watcher, voted), configuration, tokens);
  const [voters, { plan } = {}] = await Promise.all([votersOf(proposal), planOf(job)]);
  // A step has votes of its own only if a budget has asked about it.
  return plan
    ? { by: 'plan', plan, voters: [...(await votersOf(plan)), ...voters] }
    : authorisationOf(proposal, voters);
}

/**
 * The executor does not rely on the recorded approval: the votes must satisfy the policy and the roles that are
 * active now, and a signed vote must bear its passkey's signature.
 */
async function endingIfApprovalLost(job: Job, tokens: Tokens): Promise<Withheld | undefined> {
  const { executor, configuration, proposal, action } = job;
  const run = await planOf(job);
  const uncovered = endingIfUncovered(job, run);
  if (uncovered) return uncovered;
  const review = await situationOf(job);
  const verdict = judge(configuration, action, withBudgetsPassed(review, proposal));
  if (verdict.decision === 'deny') return { status: 'denied', ...verdict.denial };
  const lifetimeMs = review.moment ? lifetimeMsUnder(configuration, proposal) : verdict.expiresInMs;
  if (endingOrDeadlineOf(proposal, executor.world.nowMs(), lifetimeMs).ending) return EXPIRED;
  const standingId = standingIdUsedBy(proposal);
  if (standingId !== undefined) {
    const { requirements, expiresInMs } = verdict;
    if (await isStillCovered({ ...job, review }, standingId, requirements)) return undefined;
    const asking = { cause: 'standing', requirements, expiresInMs } as const;
    return requirements.length > 0 ? { ...STANDING_ENDED, asking } : STANDING_ENDED;
  }
  const [unmet] = unmetBy(await presentAuthorisation(job, tokens), verdict.requirements, proposal);
  if (!unmet) return undefined;
  const voted = run?.plan ?? proposal;
  if ((await withoutForgedVotes(executor.watcher, voted)).votes.length < voted.votes.length) return FORGED;
  return { ...votesFallShortOf(unmet), ...(verdict.moment && { moment: verdict.moment }) };
}

export async function findStop(
  { watcher }: Executor,
  write: Write,
  approvedAtRevision: number,
): Promise<Stop | undefined> {
  return findBarringStop(await loadStopsSince(watcher, approvedAtRevision), write, approvedAtRevision);
}

async function endingIfStopped({ executor, proposal, action }: Job): Promise<Ending | undefined> {
  if (action.effect === 'read') return undefined;
  const stop = await findStop(executor, writeOf(proposal), proposal.approval?.stopsRevision ?? -1);
  return (
    stop &&
    stoppedBy(stop, 'Writes were stopped, so nothing was done. Once they resume this needs a new proposal.')
  );
}

async function checkStopsDeadlineAndToken(job: Job): Promise<{ ending: Ending | undefined; tokens: Tokens }> {
  const { executor, proposal } = job;
  const [tokens, stopped] = await Promise.all([executor.watcher.load(TOKENS), endingIfStopped(job)]);
  // The clock comes after both reads, since either may be slow.
  const expired = isOverdue(proposal, executor.world.nowMs()) ? EXPIRED : undefined;
  const tokenIds = [...proposal.facts.tokenIds, ...(proposal.handover?.request?.tokenIds ?? [])];
  const revoked = tokenIds.some((id) => tokens.revoked.has(id))
    ? withdrawn(
        'token_revoked',
        `The token that made ${proposal.handover ? 'or was to start ' : ''}this proposal has been revoked.`,
      )
    : undefined;
  return { ending: stopped ?? expired ?? revoked, tokens };
}

/** Says why the proposal may not be sent now, or nothing if it may. */
export async function reasonNotToSend(job: Job): Promise<Withheld | undefined> {
  const { ending, tokens } = await checkStopsDeadlineAndToken(job);
  return ending ?? endingIfAuthorityLost(job) ?? endingIfApprovalLost(job, tokens);
}

/** For a write that found, as it was to start, that another had taken the last use of its standing approval. */
export async function turnAwayUsedUp(job: Job): Promise<undefined> {
  await job.executor.watcher.catchUp();
  return end(job, (await reasonNotToSend(job)) ?? STANDING_ENDED);
}

/** The checks that are repeated just before each send: stops, the deadline, revocations, and any standing approval or plan. */
export async function reasonToHoldBack(job: Job): Promise<Ending | undefined> {
  const { ending, tokens } = await checkStopsDeadlineAndToken(job);
  const hasLostVoter = job.proposal.votes.some(({ voter }) => isRevoked(voter, tokens));
  const mayBeLost =
    hasLostVoter || standingIdUsedBy(job.proposal) !== undefined || job.proposal.facts.step !== undefined;
  return ending ?? (mayBeLost ? endingIfApprovalLost(job, tokens) : undefined);
}
