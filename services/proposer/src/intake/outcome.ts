import { currentRevisionOf, fail, InputError, invalidRequest, isFinal } from '@countersign/core';
import type { IntakeAnswer, IntakeEvent, IntakeOutcome, Refusal, Result } from '@countersign/core';
import type { LoadedProposal } from '@countersign/log';
import type { Proposer } from '../proposer.ts';
import { propose } from '../repeats/index.ts';
import type { Submission, Submitted } from '../submission.ts';

export const answered = (data: IntakeAnswer): IntakeEvent[] => [{ type: 'IntakeAnswered', data }];

export function refusedWith({ code }: Refusal): IntakeOutcome {
  return { proposalId: null, status: null, final: true, replayed: false, code };
}

export function outcomeOf({ operation, proposal }: LoadedProposal, replayed: boolean): IntakeOutcome {
  const { id, status, code = null } = currentRevisionOf(operation, proposal);
  return { proposalId: id, status, final: isFinal(status), replayed, code };
}

/** Undefined if the agent's backlog, or its share of memory, is full. That is not recorded, so a resend is taken. */
export function outcomeToRecord(submitted: Result<Submitted>): IntakeOutcome | undefined {
  if (submitted.ok) return outcomeOf(submitted.value, submitted.value.replayed);
  return ['backlog_full', 'overloaded'].includes(submitted.reason.code)
    ? undefined
    : refusedWith(submitted.reason);
}

/** Bad input is a refusal here, so that it is recorded like any other. */
export async function tryToPropose(proposer: Proposer, submission: Submission): Promise<Result<Submitted>> {
  try {
    return await propose(proposer, submission);
  } catch (error) {
    if (error instanceof InputError) return fail(invalidRequest(error.message));
    throw error;
  }
}
