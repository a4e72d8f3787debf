import { unmetBy, type Authorisation } from '../authority/authorisation.ts';
import type { Judgement, NoteEvent, OperationEvent } from './events.ts';
import { markIfAwaitingAgent } from './handover.ts';
import { isWaiting, laneOf, type Denial, type Proposal, type Requirement } from './proposal.ts';

/** What policy makes of a proposal. An `allow` is an `ask` with nothing to ask. */
export type Verdict = Judgement &
  (
    | { readonly decision: 'deny'; readonly denial: Denial }
    | {
        readonly decision: 'allow' | 'ask';
        readonly requirements: readonly Requirement[];
        readonly expiresInMs: number;
        /** Of a plan: what each step needs. */
        readonly stepRequirements?: Proposal['stepRequirements'];
        /** What each limit that asks would ask of it, once that limit is used up. */
        readonly withinBudgets?: readonly Requirement[];
      }
  );

export interface RecordVerdict {
  readonly type: 'RecordVerdict';
  readonly verdict: Verdict;
  /** A standing approval that may meet what the verdict asks. */
  readonly standing?: Extract<Authorisation, { by: 'standing' }>;
  /** The plan that covers a step. */
  readonly plan?: Extract<Authorisation, { by: 'plan' }>;
  readonly stopsRevision: number;
  readonly nowMs: number;
}

export const EXPIRY = { code: 'expired', message: 'Time ran out before this could run. Nothing was done.' };

export const expiryOf = ({ id }: Proposal): OperationEvent => ({
  type: 'ProposalExpired',
  data: { proposalId: id, code: EXPIRY.code },
  payload: { message: EXPIRY.message },
});

export function recordVerdict(proposal: Proposal, command: RecordVerdict): OperationEvent[] {
  if (proposal.status !== 'proposed') return [];
  const { verdict, stopsRevision, nowMs } = command;
  const { configurationHash, rules, shadow, moment } = verdict;
  const judged = {
    proposalId: proposal.id,
    configurationHash,
    rules,
    ...(shadow && { shadow }),
    ...(moment && { moment }),
  };
  if (verdict.decision === 'deny') {
    const { code, ...payload } = verdict.denial;
    return [{ type: 'ProposalDenied', data: { ...judged, code }, payload }];
  }
  // The deadline runs from the proposal, so an outage of policy cannot revive an old one.
  const expiresAtMs = proposal.proposedAtMs + verdict.expiresInMs;
  if (nowMs >= expiresAtMs) return [expiryOf(proposal)];
  const given = command.standing?.standing;
  const standing = given && {
    id: given.id,
    by: given.givers.map(({ name }) => name),
    requirements: verdict.requirements,
  };
  const { requirements, stepRequirements } = verdict;
  const plan = command.plan && {
    id: command.plan.plan.id,
    by: [...new Set(command.plan.voters.map(({ name }) => name))],
    requirements,
  };
  return unmetBy(command.plan ?? command.standing ?? { by: 'rule' }, verdict.requirements, proposal).length >
    0
    ? [
        {
          type: 'ApprovalRequested',
          data: { requirements, expiresAtMs, ...judged, ...(stepRequirements && { stepRequirements }) },
        },
      ]
    : [
        {
          type: 'ProposalAllowed',
          data: {
            digest: proposal.facts.digest,
            lane: laneOf(proposal),
            stopsRevision,
            expiresAtMs,
            ...judged,
            ...(standing && { standing }),
            ...(plan && { plan }),
            ...(verdict.withinBudgets && { withinBudgets: verdict.withinBudgets }),
            ...markIfAwaitingAgent(proposal),
          },
        },
      ];
}

/** The active configuration no longer lets a waiting proposal run, so nobody should be asked about it. */
export interface EndWaiting {
  readonly type: 'EndWaiting';
  readonly ending: Denial & { readonly status: 'stale' | 'expired' };
}

export function endWaiting(proposal: Proposal, { ending }: EndWaiting): OperationEvent[] {
  if (!isWaiting(proposal.status)) return [];
  const { status, code, ...payload } = ending;
  const type = status === 'stale' ? 'ProposalWentStale' : 'ProposalExpired';
  return [{ type, data: { proposalId: proposal.id, code }, payload }];
}

/** The active rules give a waiting proposal less time. It is recorded, so that all who show the deadline agree. */
export interface ShortenDeadline {
  readonly type: 'ShortenDeadline';
  readonly expiresAtMs: number;
}

export function shortenDeadline(proposal: Proposal, { expiresAtMs }: ShortenDeadline): NoteEvent[] {
  const isSooner = proposal.expiresAtMs !== undefined && expiresAtMs < proposal.expiresAtMs;
  return isSooner && isWaiting(proposal.status)
    ? [{ type: 'DeadlineShortened', data: { proposalId: proposal.id, expiresAtMs } }]
    : [];
}
