import { approverOf, authorisedByOf, enderOf, namesOfDeciders } from '../operation/attribution.ts';
import { attemptsOf } from '../operation/execution-commands.ts';
import { outcomeOf } from '../operation/phase.ts';
import { isFinal, type Proposal } from '../operation/proposal.ts';
import { isoTime } from '../values/time.ts';
import { isViaSlack } from './slack-votes.ts';

/** The fields that every viewer sees: the proposal's status, and what was asked for. */
export function statusFieldsOf({ id, status, facts, details, ...proposal }: Proposal) {
  return {
    id,
    status,
    final: isFinal(status),
    outcome: outcomeOf(status),
    digest: facts.digest,
    action: details?.action ?? facts.action,
    performedBy: facts.performedBy ?? ('executor' as const),
    args: details?.review.args ?? null,
    proposedAt: isoTime(proposal.proposedAtMs),
    updatedAt: isoTime(proposal.updatedAtMs),
    expiresAt: proposal.expiresAtMs === undefined ? undefined : isoTime(proposal.expiresAtMs),
    erased: proposal.erased,
    stepActions: facts.plan?.actions,
    step: facts.step,
  };
}

/** A customer could not see a write that does not ask them, and putting it in their plan must not change that. */
export const isStepForCustomer = ({ stepRequirements }: Proposal, index: number): boolean =>
  stepRequirements?.[index]?.some(({ byRequester, role }) => byRequester && role === null) ?? false;

/** The fields that a customer needs in order to confirm or reject their own request. */
export function questionFieldsOf(proposal: Proposal) {
  const { summary, diff } = proposal.details?.review ?? {};
  // A plan's summary and arguments quote those of all its steps.
  const steps = proposal.facts.plan?.actions ?? [];
  const isAllTheirs = steps.every((_, index) => isStepForCustomer(proposal, index));
  return isAllTheirs ? { summary, diff } : { summary: `A request of ${steps.length} steps`, args: null };
}

/** The fields that tell an agent what came of its call. */
export function resultFieldsOf({ facts, details, code, explanation, supersededBy, approval }: Proposal) {
  const targets = details?.review.targets ?? [];
  return {
    code,
    message: explanation?.message,
    agent: facts.agent,
    target: targets[0] ?? null,
    targets,
    key: details?.key ?? undefined,
    result: explanation?.result,
    reference: explanation?.reference,
    revises: facts.revises ?? undefined,
    supersededBy,
    authorisedBy: approval && authorisedByOf(approval.by),
  };
}

/** The fields that an agent sees only if the action lists them under `expose`. */
export function exposableFieldsOf({ details, explanation }: Proposal) {
  const { summary, observed, request } = details?.review ?? {};
  return { summary, observed, request, drift: explanation?.drift };
}

/** The fields that only staff see: the rest of the review, and what people said and did. */
export function staffFieldsOf(proposal: Proposal) {
  const { facts, details, explanation, requirements } = proposal;
  const approver = approverOf(proposal);
  const deciders = namesOfDeciders(proposal);
  const { action, agent, context, source, editors, observedFrom, version, diff, conditional, recovery } =
    details?.review ?? {};
  return {
    effect: facts.effect,
    connection: facts.connection,
    undoes: facts.undoes ?? undefined,
    environment: action?.environment,
    definitionHash: action?.definitionHash,
    owner: agent?.owner,
    onBehalfOf: agent?.onBehalfOf,
    context,
    source,
    editors,
    observedFrom,
    mayMove: details?.review.mayMove,
    observedAtWrite: proposal.execution?.observed,
    version,
    diff,
    conditional,
    recovery,
    requirements,
    approvedBy: approver?.kind === 'people' ? approver.names : undefined,
    allowedBy: approver?.kind === 'policy' ? approver.rules : undefined,
    standingGivenBy: approver?.kind === 'standing' ? approver.names : undefined,
    endedBy: enderOf(proposal),
    decidedBy: deciders.length > 0 ? deciders : undefined,
    votes: proposal.votes.map(({ voter, timeMs, comment }) => ({
      by: voter.name,
      at: isoTime(timeMs),
      via: isViaSlack(voter) ? ('slack' as const) : undefined,
      comment,
    })),
    attempts: attemptsOf(proposal),
    detail: explanation?.detail,
    warnings: explanation?.warnings,
    notices: explanation?.notices,
    left: explanation?.left,
  };
}

export type Exposable = keyof ReturnType<typeof exposableFieldsOf>;

/** A proposal as one caller sees it. What they may not see is missing. */
export type ShownProposal = ReturnType<typeof statusFieldsOf> &
  Partial<
    ReturnType<typeof resultFieldsOf> &
      ReturnType<typeof exposableFieldsOf> &
      ReturnType<typeof staffFieldsOf>
  >;
