import type { Configuration } from '@countersign/config';
import {
  attemptsOf,
  canReach,
  currentRevisionOf,
  findChanges,
  isFinal,
  isResolved,
  outcomeOf,
  reachOf,
  type Names,
  type Proposal,
} from '@countersign/core';
import type { Found, Principal } from '@countersign/runtime';
import { isoTime, type ProposalView } from './proposal-schema.ts';

export interface Viewer {
  readonly principal: Principal;
  readonly configuration: Configuration;
}

export function canSee(names: Names, principal: Principal, proposal: Proposal): boolean {
  if (principal.kind === 'agent') return canReach(reachOf(names, principal.caller), proposal);
  const { handoffId } = principal.voter;
  return handoffId === null || proposal.facts.tokenIds.includes(handoffId);
}

function commonFields(proposal: Proposal): ProposalView {
  const { id, status, facts, details, explanation, expiresAtMs } = proposal;
  const targets = details?.review.targets ?? [];
  return {
    id,
    status,
    final: isFinal(status),
    outcome: outcomeOf(status),
    code: proposal.code,
    message: explanation?.message,
    digest: facts.digest,
    agent: facts.agent,
    action: details?.action ?? facts.action,
    target: targets[0] ?? null,
    targets,
    args: details?.review.args ?? null,
    key: details?.key ?? undefined,
    proposedAt: isoTime(proposal.proposedAtMs),
    updatedAt: isoTime(proposal.updatedAtMs),
    expiresAt: expiresAtMs === undefined ? undefined : isoTime(expiresAtMs),
    result: explanation?.result,
    reference: explanation?.reference,
    revises: facts.revises ?? undefined,
    undoes: facts.undoes ?? undefined,
    supersededBy: proposal.supersededBy,
    erased: proposal.erased,
  };
}

function exposableFields({ details, explanation }: Proposal) {
  const { summary, observed, request } = details?.review ?? {};
  return { summary, observed, request, drift: explanation?.drift };
}

function fieldsForPeople(proposal: Proposal): Partial<ProposalView> {
  const { facts, details, explanation, requirements, decidedBy } = proposal;
  const { action, agent, context, source, editors, observedFrom, version, diff, conditional, recovery } =
    details?.review ?? {};
  return {
    effect: facts.effect,
    ...exposableFields(proposal),
    connection: facts.connection,
    environment: action?.environment,
    definitionHash: action?.definitionHash,
    owner: agent?.owner,
    onBehalfOf: agent?.onBehalfOf,
    context,
    source,
    editors,
    observedFrom,
    version,
    diff,
    conditional,
    recovery,
    requirements,
    decidedBy,
    votes: proposal.votes.map(({ voter, timeMs, comment }) => ({
      by: voter.name,
      at: isoTime(timeMs),
      comment,
    })),
    attempts: attemptsOf(proposal),
    detail: explanation?.detail,
    warnings: explanation?.warnings,
    left: explanation?.left,
  };
}

/** A proposal that failed a check exposes nothing, since the check may be what keeps customers apart. */
function fieldsForAgent(proposal: Proposal, configuration: Configuration): Partial<ProposalView> {
  if (!proposal.details || !isResolved(proposal.details.review)) return {};
  const fields = exposableFields(proposal);
  const { expose = [] } = configuration.actions.get(proposal.facts.action ?? '') ?? {};
  return Object.fromEntries(expose.map((name) => [name, fields[name]]));
}

function viewOne(proposal: Proposal, { principal, configuration }: Viewer): ProposalView {
  const more =
    principal.kind === 'person' ? fieldsForPeople(proposal) : fieldsForAgent(proposal, configuration);
  return Object.assign(commonFields(proposal), more);
}

/** Clients branch on `final` and `outcome`, so a superseded proposal reports those of its successor. */
export function viewProposal(names: Names, { operation, proposal }: Found, viewer: Viewer): ProposalView {
  const view = viewOne(proposal, viewer);
  const current = currentRevisionOf(operation, proposal);
  if (current === proposal) return view;
  const successor = viewOne(current, viewer);
  const { final, outcome, code, message, result, reference } = successor;
  if (!canSee(names, viewer.principal, current)) return { ...view, final, outcome };
  const changes = findChanges(view.args, successor.args, 'args');
  return { ...view, final, outcome, code, message, result, reference, successor, changes };
}
