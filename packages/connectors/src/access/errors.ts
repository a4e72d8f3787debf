import { InputError, messageOf } from '@countersign/core';
import { codeOf, notSent } from '../answers.ts';
import type { Answer } from '../connector.ts';
import { causesOf } from '../network.ts';

interface Circumstances {
  readonly detail?: string;
  readonly code?: 'credential_missing' | 'target_unreachable';
  readonly retryAfterMs?: number;
}

/** A token, a file or a tunnel could not be had, so nothing was sent. That may pass. */
export class AccessError extends Error {
  readonly code: string;
  readonly retryAfterMs: number | undefined;

  /** The agent reads `summary`, so it names no address and no file. Only people read `detail`. */
  constructor(
    readonly summary: string,
    { detail = '', code = 'credential_missing', retryAfterMs }: Circumstances = {},
  ) {
    super(`${summary} ${detail}`.trim());
    this.code = code;
    this.retryAfterMs = retryAfterMs;
  }
}

export const accessErrorIn = (error: unknown): AccessError | undefined =>
  causesOf(error).find((cause) => cause instanceof AccessError);

/** Undefined unless the error comes from an `AccessError`. */
export function answerToAccessError(error: unknown): Answer | undefined {
  const found = accessErrorIn(error);
  if (!found) return undefined;
  const { summary, code, message: detail, retryAfterMs } = found;
  return {
    detail,
    ...notSent(`${summary} Nothing was sent.`, code),
    ...(retryAfterMs !== undefined && { retryAfterMs }),
  };
}

/** A file that a connection reads cannot be used. The message never quotes its content. */
export class UnusableFileError extends InputError {
  readonly isAbsent: boolean;

  constructor(file: string, why: string, cause?: unknown) {
    super(`The file ${file} ${why}.`);
    this.isAbsent = codeOf(cause) === 'ENOENT';
  }
}

export const unshared = (cause: unknown): AccessError =>
  new AccessError("The credential's print could not be recorded in the log.", { detail: messageOf(cause) });
