// An action that its agent performs is handed over in steps. The proposer records the agent's request to start. The
// executor checks and starts it like any write, makes its last checks, and grants the start. The proposer records the
// agent's report, and the executor the outcome.
import { UNKNOWN_CAUSES } from '../execution/unknown-causes.ts';
import type { HandoverEvent } from './events.ts';
import {
  isWaiting,
  type Handover,
  type Operation,
  type Outcome,
  type Proposal,
  type Status,
} from './proposal.ts';

export const isPerformedByAgent = ({ facts }: Pick<Proposal, 'facts'>): boolean =>
  facts.performedBy === 'agent';

/** It is approved, and nothing happens to it until its agent asks to start or its deadline passes. */
export const awaitsAgent = (proposal: Proposal): boolean =>
  isPerformedByAgent(proposal) && proposal.status === 'approved' && !proposal.handover?.request;

/** For the data of an event that leaves a proposal `approved`. Those who follow the log load no stream, and go by this. */
export const markIfAwaitingAgent = (proposal: Proposal): { awaitsAgent?: true } =>
  awaitsAgent({ ...proposal, status: 'approved' }) ? { awaitsAgent: true } : {};

/** What the agent has reported, if the executor has yet to act on that. */
export const openReportOf = ({ handover }: Proposal): Outcome | undefined =>
  handover?.report?.isOpen ? handover.report.outcome : undefined;

/** The proposal that a service should look at. That is the latest, unless an earlier one has had a late report. */
export const proposalAtWork = (operation: Operation): Proposal | undefined =>
  operation.find((proposal) => openReportOf(proposal) !== undefined) ?? operation.at(-1);

/** Throws if the event cannot follow the proposal's state. */
export function changesFromHandover(proposal: Proposal, event: HandoverEvent): Partial<Proposal> {
  const { status, facts, execution, handover = { requestCount: 0 } } = proposal;
  const { requestCount, request, isGranted } = handover;
  const require = (holds: unknown, what: string) => {
    if (!holds) throw new Error(`${event.type} needs ${what}`);
  };
  require(isPerformedByAgent(proposal), 'a proposal that its agent performs');
  switch (event.type) {
    case 'StartRequested': {
      const { digest, claimHash, untilMs, tokenIds, argsDiffer } = event.data;
      require(status === 'approved' && digest === facts.digest, 'an approved proposal with its digest');
      const made = { claimHash, untilMs, tokenIds, argsDiffer, drift: event.payload?.drift };
      return { handover: { requestCount: requestCount + 1, request: made } };
    }
    case 'StartRequestEnded':
      require(request && !isGranted, 'a request that has not been granted');
      return { handover: { requestCount, requestEndedBy: event.data.cause } };
    case 'StartGranted':
      require(status === 'executing' && request && !isGranted, 'a start whose request is still open');
      return {
        handover: { ...handover, isGranted: true },
        execution: execution && { ...execution, leaseUntilMs: event.data.leaseUntilMs },
      };
    case 'OutcomeReported':
      require(isGranted, 'a start that was granted');
      return {
        handover: { ...handover, report: { outcome: event.data.outcome, isOpen: true, ...event.payload } },
      };
  }
}

/** Drops the agent's data once the event that leads to `status` has made use of it. */
export function handoverAfter(handover: Handover, status: Status, code: string | undefined): Handover {
  const { request, report } = handover;
  if (isWaiting(status) || status === 'executing') return handover;
  // A restore may leave a write `unknown` before the executor has seen the report that settles it.
  const staysOpen =
    status === 'unknown' && report?.outcome !== 'unknown' && code !== UNKNOWN_CAUSES.unverified.code;
  return {
    ...handover,
    request: request && { ...request, drift: undefined },
    report: report && (staysOpen ? report : { outcome: report.outcome, isOpen: false }),
  };
}

export const withoutResult = ({ report, ...handover }: Handover): Handover => ({
  ...handover,
  report: report && { outcome: report.outcome, isOpen: report.isOpen },
});
