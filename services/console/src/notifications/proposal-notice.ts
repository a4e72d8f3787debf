import {
  inWords,
  isPlan,
  plannedStepsOf,
  showProposalTo,
  shownArgsOf,
  STAFF,
  type Json,
  type Proposal,
  type Viewer,
} from '@countersign/core';
import { shortened } from '../shortened.ts';
import type { ChannelContext } from './channel.ts';
import { addressedToRequester } from './customer.ts';
import type { Need } from './needs.ts';
import { reachedBy, type Notice } from './notice.ts';

const MAX_ARGS_LENGTH = 20_000;

export const pathOfProposal = (id: string): string => `/inbox/proposals/${id}`;

function describePlan(actions: readonly (string | null)[]): string {
  const names = [...new Set(actions.flatMap((name) => name ?? []))];
  return `a plan of ${actions.length === 1 ? 'one step' : `${actions.length} steps`} (${inWords(names)})`;
}

/** A plan has no arguments of its own. */
const argumentsOf = (proposal: Proposal, args: Json | undefined) =>
  isPlan(proposal)
    ? { steps: plannedStepsOf(proposal).map((step) => ({ action: step.action, args: shownArgsOf(step) })) }
    : { args };

/** The action, and its agent if the viewer may know that. It holds nothing private. */
export function describeProposal(viewer: Viewer, proposal: Proposal): string {
  const { agent, action, undoes } = showProposalTo(viewer, proposal) ?? {};
  const { plan, undoneFor } = proposal.facts;
  const undoer = undoneFor ? 'a failed plan' : 'an operator';
  const what = plan ? describePlan(plan.actions) : (action ?? 'an action');
  return `${what}${agent ? ` by ${undoes ? `${undoer}, as an undo` : agent}` : ''}`;
}

/** Undefined if the channel reaches none of those who are needed. */
export async function noticeOfNeed(
  channelContext: ChannelContext,
  proposal: Proposal,
  need: Need,
): Promise<Notice | undefined> {
  const to = reachedBy(channelContext.channel, need.type, need.audience);
  if (!to) return undefined;
  const { audience, headline, rules, ...rest } = need;
  // A channel that only `requesters` reaches speaks to customers.
  const isForStaff = to.roles.length + to.people.length > 0;
  const viewer: Viewer = isForStaff
    ? STAFF
    : { kind: 'customer', handoffId: proposal.facts.tokenIds[0] ?? '' };
  const { agent, action, effect, environment, requirements, summary, targets, args } =
    showProposalTo(viewer, proposal) ?? {};
  const asked = argumentsOf(proposal, args);
  const argsFit = JSON.stringify(Object.values(asked)[0] ?? null).length <= MAX_ARGS_LENGTH;
  const notice = {
    ...rest,
    headline: headline(describeProposal(viewer, proposal)),
    path: pathOfProposal(proposal.id),
    facts: {
      proposalId: proposal.id,
      agent,
      action,
      actions: proposal.facts.plan?.actions,
      effect,
      environment,
      rules: requirements && rules,
      ...need.facts,
      ...to,
    },
    privateFacts: {
      summary: summary && shortened(summary, MAX_ARGS_LENGTH),
      targets,
      requester: audience.requester,
      ...(argsFit ? asked : { argsOmitted: true }),
    },
  };
  return isForStaff ? notice : addressedToRequester(channelContext, proposal, notice);
}
