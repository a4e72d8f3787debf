import { messageOf } from '@countersign/core';
import { codeOf } from './answers.ts';

/** An error and all that caused it. A failed `fetch` says why only in its cause. */
export const causesOf = (error: unknown): Error[] =>
  error instanceof Error ? [error, ...causesOf(error.cause)] : [];

/** An error's message, with those of its causes that it does not quote already. */
export const describeWithCauses = (error: unknown): string =>
  causesOf(error).reduce(
    (text, { message }) => (text.includes(message) ? text : `${text}: ${message}`),
    messageOf(error),
  );

const TLS_FAULT = /CERT|SELF_SIGNED|^UNABLE_TO_|^ERR_(TLS|SSL)_/;

/** A certificate or handshake that is wrong stays wrong until a person mends it. */
export const isTlsFault = (error: unknown): boolean =>
  causesOf(error).some((cause) => TLS_FAULT.test(codeOf(cause) ?? ''));
