import type { Denial } from '@countersign/core';
import { ExpressionError } from '@countersign/expressions';
import { policyError } from './judge.ts';

/** Carries a denial out of nested work. It never leaves this package. */
export class Denied extends Error {
  /** `isLasting` says of a look-up that failed that asking again will not help. */
  constructor(
    readonly denial: Denial,
    readonly isLasting = false,
  ) {
    super(denial.message);
  }
}

export const unobservable = (where: string, detail: string, isLasting = false): Denied =>
  new Denied(
    {
      code: 'observation_failed',
      message: `The target's state could not be read (${where}), so nothing was done. Propose again with \`revises\`.`,
      detail,
    },
    isLasting,
  );

/** Runs work that evaluates the configuration's expressions. One that throws denies. */
export function evaluating<Result>(where: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof ExpressionError ? new Denied(policyError(where, error)) : error;
  }
}

export function denialFrom(error: unknown): Denial {
  if (error instanceof Denied) return error.denial;
  throw error;
}
