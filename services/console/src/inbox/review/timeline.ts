import { isOperationEventType, isViaSlack, plainWordsFor, shownNameOf, TRANSITIONS } from '@countersign/core';
import type { Judgement, OperationStreamEvent, Proposal, RequestEnd, StoredEvent } from '@countersign/core';
import { joined, markup, type Content } from '../markup.ts';
import { card } from '../parts/blocks.ts';
import { code, time, visible } from '../parts/text.ts';
import { reviewPath } from '../paths.ts';
import { standingLink } from '../standing/notes.ts';

const WORDS: Readonly<Record<OperationStreamEvent['type'], string>> = {
  ProposalMade: 'Proposed',
  ProposalSuperseded: 'Replaced',
  ProposalAllowed: 'Allowed by policy',
  ApprovalRequested: 'Policy asked for a person',
  ApprovalRequestedAgain: 'Sent back to people before it ran',
  VoteCast: 'Vote cast',
  ProposalApproved: 'Approved',
  ProposalDenied: 'Denied',
  ProposalRejected: 'Rejected',
  ProposalCancelled: 'Withdrawn',
  ProposalExpired: 'Expired',
  ProposalWentStale: 'Went stale',
  ProposalStopped: 'Stopped',
  ProposalPreviewed: 'Previewed, and not sent',
  ExecutionStarted: 'Started',
  ExecutionDeferred: 'Put off, with no effect so far',
  ExecutionSucceeded: 'Took effect',
  ExecutionFailed: 'Failed',
  OutcomeBecameUnknown: 'Outcome became unknown',
  EffectConfirmed: 'Recorded as done',
  EffectRuledOut: 'Recorded as having had no effect',
  DeadlineShortened: 'Deadline brought forward by a change of the rules',
  ApprovalEscalated: 'Escalated',
  CallJoined: 'Another call of the agent waits for it',
  CallLeft: 'A call of the agent gave up',
  StartRequested: 'The agent asked to start',
  StartRequestEnded: 'Its request ended without a start',
  StartGranted: 'The agent was told that it may perform this',
  OutcomeReported: 'The agent reported the outcome',
  PlanStarted: 'Started',
  PlanStepBegan: 'Next to run:',
  PlanHalted: 'Halted at',
  PlanWithdrawn: 'Withdrawn while it ran',
  PlanUndoSkipped: 'No undo could be proposed for',
  PlanCompleted: 'Every step took effect',
  PlanEndedPartway: 'Ended with some of its steps done',
  PlanFailed: 'Ended with no step done',
  PayloadsErased: 'Private details erased',
};

const REQUEST_ENDS: Readonly<Record<RequestEnd, string>> = {
  target_busy: 'another write held the target',
  delayed: 'the checks took too long',
  caller_left: 'the agent stopped waiting',
};

const describeShadow = ({ rules, decision }: NonNullable<Judgement['shadow']>) =>
  markup`<div class="quiet">With the shadow rules ${joined(rules.map(code))}, the decision would have been <b>${decision}</b>.</div>`;

/** Left out where the event's own words say as much. */
function briefCause({ type, data }: OperationStreamEvent): string | undefined {
  if (!isOperationEventType(type) || !('code' in data) || 'by' in data) return undefined;
  const status = TRANSITIONS[type].to;
  const brief = plainWordsFor({ status, code: data.code })?.brief;
  return brief === undefined || brief === status ? undefined : `(${brief})`;
}

const wordsFor = (event: OperationStreamEvent) =>
  event.type === 'ProposalMade' && event.data.undoes !== null
    ? 'Proposed by an operator, as an undo'
    : WORDS[event.type];

const describeRule = (rule: string) => (rule === '(default)' ? 'the default rule' : code(rule));

function particulars(event: OperationStreamEvent, shown: Proposal): Content {
  const person = (name: string) => visible(shownNameOf(name, shown));
  const { data } = event;
  const parts = [
    'by' in data && data.by.length > 0 && ['by ', joined(data.by.map(person), ' and ')],
    'voter' in data && [
      'by ',
      person(data.voter.name),
      data.voter.groups.length > 0 && [' of ', joined(data.voter.groups.map(code))],
      isViaSlack(data.voter) ? ', through Slack as ' : ', using ',
      code(data.voter.tokenId),
    ],
    'rules' in data && data.rules?.length ? ['under ', joined(data.rules.map(describeRule))] : undefined,
    'via' in data && 'through Slack',
    'escalations' in data &&
      joined(data.escalations.map(({ rule, role }) => ['to the role ', code(role), ' under ', code(rule)])),
    'index' in data && `step ${data.index + 1}`,
    event.type === 'VoteCast' && event.data.standing && 'with a standing approval',
    event.type === 'ProposalAllowed' &&
      event.data.standing && ['by the standing approval ', standingLink(event.data.standing.id)],
    'outcome' in data && ['as ', code(data.outcome)],
    event.type === 'StartRequestEnded' && REQUEST_ENDS[event.data.cause],
    event.type === 'ApprovalRequestedAgain' &&
      (event.data.cause === 'limit' ? 'a budget was used up' : 'its standing approval no longer covered it'),
    'attempt' in data &&
      shown.facts.performedBy !== 'agent' && [`attempt ${data.attempt}, credential `, code(data.credential)],
    'stopId' in data && ['by ', code(data.stopId)],
    briefCause(event),
  ];
  return markup`<span class="quiet">${joined(parts, ' · ')}</span>${'shadow' in data && data.shadow && describeShadow(data.shadow)}`;
}

/** The whole operation, so that an edit is seen together with what it replaced. */
export function timeline(history: readonly StoredEvent[], shown: Proposal): Content {
  const items = history.map(({ event: signed }) => {
    const event = signed as unknown as OperationStreamEvent;
    const id = 'proposalId' in event.data ? event.data.proposalId : shown.id;
    const other = id !== shown.id && markup`<a href="${reviewPath(id)}">Proposal ${id.split('-')[1]}</a>: `;
    return markup`<li><div>${other}${wordsFor(event)} ${particulars(event, shown)}</div>${time(signed.timeMs)}</li>`;
  });
  return card(
    'Timeline',
    markup`<ol class="timeline">${items}</ol>`,
    markup`<span class="quiet">Signatures verified</span>`,
  );
}
