import { codeOf } from './answers.ts';

/** An error and all that caused it. A failed `fetch` says why only in its cause. */
export const causesOf = (error: unknown): Error[] =>
  error instanceof Error ? [error, ...causesOf(error.cause)] : [];

const TLS_FAULT = /CERT|SELF_SIGNED|^UNABLE_TO_|^ERR_(TLS|SSL)_/;

/** A certificate or handshake that is wrong stays wrong until a person mends it. */
export const isTlsFault = (error: unknown): boolean =>
  causesOf(error).some((cause) => TLS_FAULT.test(codeOf(cause) ?? ''));
