import { UNKNOWN_CAUSES } from '../execution/unknown-causes.ts';
import type { Decision } from '../log/stream.ts';
import { fail, ok, type Refusal } from '../result.ts';
import type { Json } from '../values/json.ts';
import { weightOf } from '../values/weight.ts';
import type { ProposalEvent } from './events.ts';
import { attemptsOf, deferExecution, OVERTAKEN } from './execution-commands.ts';
import { isPerformedByAgent, markIfAwaitingAgent } from './handover.ts';
import { outcomeOf } from './phase.ts';
import {
  isFinal,
  laneOf,
  type Outcome,
  type Proposal,
  type RequestEnd,
  type StartRequest,
} from './proposal.ts';
import { STANDINGS } from './too-late.ts';

/** Each request is an event, so they are bounded. This many wait out a target that is busy for hours. */
const MAX_START_REQUESTS = 1000;
const MAX_RESULT_WEIGHT = 256 * 1024;

export interface RequestStart extends StartRequest {
  readonly type: 'RequestStart';
  readonly nowMs: number;
}

export interface EndStartRequest {
  readonly type: 'EndStartRequest';
  /** Which of the proposal's requests, counted from 1. A later one is left alone. */
  readonly requestNumber: number;
  readonly cause: RequestEnd;
}

export interface GrantStart {
  readonly type: 'GrantStart';
  readonly attempt: number;
  readonly leaseMs: number;
  readonly nowMs: number;
}

export interface ReportOutcome {
  readonly type: 'ReportOutcome';
  readonly outcome: Outcome;
  readonly result: Json | undefined;
  /** With this, the report counts only if the start went to that attempt. */
  readonly claimHash?: string;
}

const NOT_THE_AGENTS: Refusal = {
  code: 'not_performed_by_agent',
  message: 'This action does not have `performed_by: agent`, so it is not for the agent to perform.',
};

const ALREADY_STARTED: Refusal = {
  code: 'already_started',
  message: 'This has been started already, and starts only once. Do not perform it.',
};

const NOT_THIS_ATTEMPTS: Refusal = {
  code: 'not_started',
  message: 'The start went to an attempt with another claim, so this one has nothing to report.',
};

/** Why no request to start can succeed any more, or yet. */
export function reasonNotToStart(proposal: Proposal): Refusal | undefined {
  const { status, handover, explanation } = proposal;
  if (!isPerformedByAgent(proposal)) return NOT_THE_AGENTS;
  if (handover?.isGranted || status === 'unknown' || status === 'executed') return ALREADY_STARTED;
  if (status === 'approved' || status === 'executing') return undefined;
  const message = `Do not perform this. The proposal ${STANDINGS[status]}. ${explanation?.message ?? ''}`;
  return { code: isFinal(status) ? status : 'not_approved', message: message.trim() };
}

/** Whether the attempt with this claim may perform the action now. */
export const isGrantedTo = ({ status, handover, execution }: Proposal, claimHash: string, nowMs: number) =>
  status === 'executing' &&
  handover?.isGranted === true &&
  handover.request?.claimHash === claimHash &&
  handover.report === undefined &&
  nowMs < (execution?.leaseUntilMs ?? 0);

/** Records nothing while another request is being worked on. The caller waits for what comes of that one. */
export function requestStart(proposal: Proposal, command: RequestStart): Decision<ProposalEvent> {
  const { claimHash, untilMs, tokenIds, argsDiffer, drift, nowMs } = command;
  const { id: proposalId, status, facts, handover } = proposal;
  if (reasonNotToStart(proposal) || status !== 'approved') return ok([]);
  if (nowMs < (handover?.request?.untilMs ?? 0)) return ok([]);
  if ((handover?.requestCount ?? 0) >= MAX_START_REQUESTS) {
    const message = `A proposal takes at most ${MAX_START_REQUESTS} requests to start. Cancel it, and propose again.`;
    return fail({ code: 'too_many_starts', message });
  }
  const data = { proposalId, digest: facts.digest, lane: laneOf(proposal), claimHash, untilMs, tokenIds };
  return ok([
    argsDiffer
      ? { type: 'StartRequested', data: { argsDiffer, ...data }, ...(drift && { payload: { drift } }) }
      : { type: 'StartRequested', data },
  ]);
}

export function endStartRequest(proposal: Proposal, command: EndStartRequest): ProposalEvent[] {
  const { id: proposalId, status, handover } = proposal;
  if (reasonNotToStart(proposal) || !handover?.request || handover.requestCount !== command.requestNumber)
    return [];
  const mark = status === 'approved' && markIfAwaitingAgent({ ...proposal, handover: undefined });
  return [{ type: 'StartRequestEnded', data: { proposalId, cause: command.cause, ...mark } }];
}

export const NOT_HANDED_OVER = {
  code: 'not_handed_over',
  message: 'The agent was not told in time that it may start, so this has not run.',
};

/** Past this event the agent may have acted, so nothing but its report or an operator can say that it did not. */
export function grantStart(proposal: Proposal, command: GrantStart): Decision<ProposalEvent> {
  const { attempt, leaseMs, nowMs } = command;
  const { id: proposalId, status, handover, execution } = proposal;
  if (status !== 'executing' || attempt !== attemptsOf(proposal) || handover?.isGranted) return OVERTAKEN;
  const isInTime = nowMs < Math.min(handover?.request?.untilMs ?? 0, execution?.leaseUntilMs ?? 0);
  return isInTime
    ? ok([{ type: 'StartGranted', data: { proposalId, leaseUntilMs: nowMs + leaseMs } }])
    : deferExecution(proposal, { type: 'DeferExecution', attempt, cause: NOT_HANDED_OVER, retryAtMs: nowMs });
}

const conflict = (known: string) =>
  fail({
    code: 'outcome_conflict',
    message: `This report was not recorded, because ${known}. If that is wrong, tell an operator.`,
  });

/** An outcome matters more than its result, so a result that is too large is left out and not refused. */
function reportOf(proposal: Proposal, { outcome, result }: ReportOutcome): ProposalEvent {
  const data = { proposalId: proposal.id, lane: laneOf(proposal), outcome };
  if (result === undefined || proposal.erased) return { type: 'OutcomeReported', data };
  const payload = weightOf(result) > MAX_RESULT_WEIGHT ? { isResultTooLarge: true as const } : { result };
  return { type: 'OutcomeReported', data, payload };
}

/** A report is recorded only if it will change the proposal. An agent cannot take back a `done` or a `none`. */
export function reportOutcome(proposal: Proposal, command: ReportOutcome): Decision<ProposalEvent> {
  const { status, code, facts, handover } = proposal;
  const { outcome } = command;
  if (!isPerformedByAgent(proposal)) return fail(NOT_THE_AGENTS);
  if (!handover?.isGranted) {
    const message = `The log holds no start that was granted, so there is nothing to report. The proposal ${STANDINGS[status]}.`;
    return fail({ code: 'not_started', message });
  }
  if (command.claimHash !== undefined && command.claimHash !== handover.request?.claimHash)
    return fail(NOT_THIS_ATTEMPTS);
  const earlier = handover.report?.outcome;
  if (outcome === earlier || (outcome === 'unknown' && (earlier || status !== 'executing'))) return ok([]);
  if (earlier && earlier !== 'unknown') return conflict(`the outcome was already reported as ${earlier}`);
  if (status === 'executed' || (status === 'unknown' && code === UNKNOWN_CAUSES.unverified.code))
    return outcome === 'done' ? ok([]) : conflict('this has been found to have taken effect');
  // Nothing can have relied on a read having had no effect, so its late report overrules nothing.
  if (isFinal(status) && (outcome === outcomeOf(status) || facts.effect === 'read')) return ok([]);
  return ok([reportOf(proposal, command)]);
}
