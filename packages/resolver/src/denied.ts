import { policyError } from '@countersign/config';
import type { Denial } from '@countersign/core';
import { ExpressionError } from '@countersign/expressions';

/** Carries a denial out of nested work. It never leaves this package. */
export class Denied extends Error {
  constructor(readonly denial: Denial) {
    super(denial.message);
  }
}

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
