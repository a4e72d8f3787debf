import { UnknownHistoryError } from '@countersign/config';
import { fail, messageOf, ok, type Denial, type Failure, type Result } from '@countersign/core';
import { ExpressionError } from '@countersign/expressions';

/** The agent learns only that it happened, since the cause may quote what was observed. */
export function policyError(where: string, cause: unknown): Denial {
  if (cause instanceof UnknownHistoryError) return cause.denial;
  return {
    code: 'policy_error',
    message: `The configuration could not judge this proposal (${where}), so it was denied. Tell an operator.`,
    detail: messageOf(cause),
  };
}

/** Runs work that evaluates the configuration's expressions. One that throws denies. */
export function evaluating<Value>(where: string, work: () => Value): Result<Value, Denial> {
  try {
    return ok(work());
  } catch (error) {
    if (error instanceof ExpressionError) return fail(policyError(where, error));
    throw error;
  }
}

/** Why a look-up or a request could not be made. `isLasting` says that asking the target again will not help. */
export interface LookUpFault {
  readonly denial: Denial;
  readonly isLasting?: boolean;
}

export const lookUpDenied = (denial: Denial): Failure<LookUpFault> => fail({ denial });

export const unobservable = (where: string, detail: string, isLasting = false): Failure<LookUpFault> =>
  fail({
    denial: {
      code: 'observation_failed',
      message: `The target's state could not be read (${where}), so nothing was done. Propose again with \`revises\`.`,
      detail,
    },
    isLasting,
  });
