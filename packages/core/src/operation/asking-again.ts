// A write may find at the executor that what let it through is used up: a budget, or a standing approval. It then goes
// back to people. That starts a new round, and the holds and reservations of earlier rounds no longer count.
import type { Decision } from '../log/stream.ts';
import { ok } from '../result.ts';
import type { OperationEvent } from './events.ts';
import { attemptsOf, OVERTAKEN } from './execution-commands.ts';
import { expiryOf } from './policy-commands.ts';
import { isOverdue, roundOf, type Proposal, type Requirement } from './proposal.ts';

/** Each round notifies people, so a write whose approval keeps falling away ends instead. */
export const MAX_ROUNDS = 5;

export interface AskAgain {
  readonly type: 'AskAgain';
  /** The attempt and the round that the executor checked. */
  readonly attempt: number;
  readonly round: number;
  readonly cause: 'limit' | 'standing';
  /** All that the proposal now needs. Votes that were cast for it still count. */
  readonly requirements: readonly Requirement[];
  readonly expiresInMs: number;
  readonly configurationHash: string;
  readonly nowMs: number;
}

const ASKED_TOO_OFTEN = {
  code: 'approval_withdrawn',
  message: `This went back to people ${MAX_ROUNDS} times and still lacks an approval. Nothing was done.`,
};

export function askAgain(proposal: Proposal, command: AskAgain): Decision<OperationEvent> {
  const { id: proposalId, status, votes, expiresAtMs: earlierMs = Infinity } = proposal;
  const { attempt, round, cause, requirements, expiresInMs, configurationHash, nowMs } = command;
  if (status !== 'approved' || attempt !== attemptsOf(proposal) || round !== roundOf(proposal))
    return OVERTAKEN;
  if (isOverdue(proposal, nowMs)) return ok([expiryOf(proposal)]);
  if (round >= MAX_ROUNDS) {
    const { code, message } = ASKED_TOO_OFTEN;
    return ok([{ type: 'ProposalDenied', data: { proposalId, code }, payload: { message } }]);
  }
  // People get their whole time to answer, but no vote outlives the deadline under which it was cast.
  const expiresAtMs = Math.min(nowMs + expiresInMs, votes.length > 0 ? earlierMs : Infinity);
  const rules = requirements.map(({ rule }) => rule);
  return ok([
    {
      type: 'ApprovalRequestedAgain',
      data: { proposalId, cause, requirements, expiresAtMs, configurationHash, rules },
    },
  ]);
}
