import { messageOf } from '@countersign/core';
import type { ReadReq } from '@eventstore/db-client/generated/streams_pb.js';

const GRPC_UNAUTHENTICATED = 16;

/** `reports` holds what each node last said, or why it could not be asked. */
export class NoLeaderError extends Error {
  constructor(readonly reports: ReadonlyMap<string, string>) {
    super(`No node answered as the leader. ${[...reports].map((report) => report.join(': ')).join('; ')}`);
  }
}

/** The client's name for a failure, such as `stream-not-found`. */
export const errorTypeOf = (error: unknown): string => (Object(error) as { type?: string }).type ?? '';

/** The right that a call needs, in the words of the access rules. The server's refusal does not name it. */
export function rightNeededFor(method: string, request: unknown): string {
  if (method.endsWith('/Tombstone')) return 'delete payload streams ($d)';
  if (method.endsWith('/Append')) return 'write streams ($w)';
  const stream = (request as ReadReq).getOptions()?.getStream()?.getStreamIdentifier();
  if (!stream) return 'read $all ($r in the metadata of $all)';
  const isMetadata = Buffer.from(stream.getStreamName_asU8()).toString().startsWith('$$');
  return isMetadata ? "read streams' metadata ($mr)" : 'read streams ($r)';
}

/** What the server refused, if trying again with this URL cannot help. It continues a sentence about the server. */
export function refusalIn(error: unknown, username: string | undefined): string | undefined {
  if (errorTypeOf(error) === 'maximum-append-size-exceeded')
    return 'refused an append as too large. Set its MaxAppendSize to 1 MiB or more';
  if (errorTypeOf(error) !== 'access-denied') return undefined;
  if (username === undefined)
    return 'wants an account. Put one in the URL, as in esdb://USER:PASSWORD@HOST:2113';
  // The client gives a wrong password and a missing right one type, but keeps the status.
  const { code, _raw: status } = error as { code: number; _raw: { details: string } };
  return code === GRPC_UNAUTHENTICATED
    ? 'refused the user name or password in the URL'
    : `does not give the account ${username} the right to ${status.details}`;
}

/** gRPC gives a failed TLS handshake and an absent server one status, so only the text tells them apart. */
export function certificateFaultIn(error: unknown): string | undefined {
  const causes =
    error instanceof NoLeaderError
      ? [...error.reports].map((report) => report.join(': '))
      : (/(?<=Last error: ).*?(?=\.? Resolution note|$)/s.exec(messageOf(error)) ?? []);
  const cause = causes.find((text) => /certificate|unknown ca/.test(text))?.trim();
  if (cause === undefined) return undefined;
  // An alert comes from the other side.
  return cause.includes(' alert ')
    ? `refused our certificate (${cause}). Check userCertFile in the URL`
    : `has a certificate that is not trusted (${cause}). It must be in date, name the host, and come from the authority that tlsCAFile in the URL names`;
}
