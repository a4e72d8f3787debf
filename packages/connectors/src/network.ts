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

/** The alerts by which a server refuses a client's certificate, or the lack of one. */
const CERTIFICATE_REFUSED = /^ERR_SSL_.*ALERT_(\w*CERTIFICATE\w*|UNKNOWN_CA)$/;

/**
 * In TLS 1.3 such an alert can come after the request was written. The server's handshake has failed all the same,
 * so it has read none of it.
 */
export const isCertificateRefusal = (error: unknown): boolean =>
  causesOf(error).some((cause) => CERTIFICATE_REFUSED.test(codeOf(cause) ?? ''));

const TLS_CAUSES: readonly [code: RegExp, words: string][] = [
  [/ALERT_CERTIFICATE_REQUIRED/, 'it wants a client certificate'],
  [CERTIFICATE_REFUSED, "it refused the client's certificate"],
  [/ALTNAME/, 'its certificate is for another name'],
  [/CERT_HAS_EXPIRED|CERT_NOT_YET_VALID/, 'its certificate is not valid at this time'],
  [/SELF_SIGNED|^UNABLE_TO_|CERT_SIGNATURE/, 'its certificate is not from a trusted authority'],
  [/WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/, 'it does not speak TLS'],
  [/HANDSHAKE_FAILURE/, 'it wants a client certificate, or has no cipher in common with us'],
];

/** Why a handshake with `peer` failed, in words that name no address. Undefined for any other error. */
export function describeTlsFault(error: unknown, peer: string): string | undefined {
  const code = causesOf(error)
    .map(codeOf)
    .find((found) => TLS_FAULT.test(found ?? ''));
  if (code === undefined) return undefined;
  const words = TLS_CAUSES.find(([pattern]) => pattern.test(code))?.[1];
  return `The TLS handshake with ${peer} failed${words ? `: ${words}` : ''} (${code}).`;
}
