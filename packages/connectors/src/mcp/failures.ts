import { isJsonObject, type Json } from '@countersign/core';
import { ProtocolError, SdkHttpError } from '@modelcontextprotocol/client';
import { answerToAccessError } from '../access/errors.ts';
import { codeOf, failed, unknownIfWrite, LastingError, notSent } from '../answers.ts';
import type { Answer } from '../connector.ts';
import { isRateLimit, retryAfterMsOf } from '../http/facts.ts';
import {
  causesOf,
  describeTlsFault,
  describeWithCauses,
  isCertificateRefusal,
  isTlsFault,
} from '../network.ts';
import { withoutAddresses } from '../reasons.ts';
import { HttpStatusError, STREAM_LOST } from './http-transport.ts';
import { isRefusal } from './refusals.ts';
import { errorResult } from './results.ts';

interface CallProgress {
  readonly writes: boolean;
  readonly hasBegunSending: boolean;
  readonly isResumed: boolean;
}

const statusErrorIn = (error: unknown) => causesOf(error).find((cause) => cause instanceof HttpStatusError);

/** Whether the server itself reported the error, so that its session is still good. */
export function isFromServer(error: unknown): boolean {
  if (error instanceof HttpStatusError) return isRateLimit(error.http);
  return error instanceof ProtocolError && !error.message.includes(STREAM_LOST.message);
}

function parsed(body: string): Json {
  try {
    return JSON.parse(body) as Json;
  } catch {
    return null;
  }
}

/**
 * The reason in a JSON-RPC or OAuth error, which the agent may read. Any other body, such as a proxy's page, gives
 * none.
 */
function reasonOf({ http, body }: HttpStatusError): string {
  const json = parsed(body);
  const { error, error_description, message } = isJsonObject(json) ? json : {};
  const challenge =
    http.headers['www-authenticate']?.match(/\b(error|error_description|scope)="[^"]*"/g) ?? [];
  const words = [isJsonObject(error) ? error.message : error, error_description, message, ...challenge];
  return withoutAddresses(words.filter((text) => typeof text === 'string').join(' '));
}

/** Undefined if the status does not prove that the request had no effect. */
function answerToRefusal(error: HttpStatusError): Answer | undefined {
  const { http, hadSession } = error;
  const { status } = http;
  if (status < 400 || status >= 500 || status === 408 || status === 499) return undefined;
  if (isRateLimit(http)) {
    const message = `The MCP server answered ${status}: its rate limit has been reached.`;
    return notSent(message, 'rate_limited');
  }
  if (status === 404 && hadSession) return notSent('The MCP server had ended the session.');
  const code = status === 401 || status === 403 ? 'target_unauthorized' : 'target_refused';
  return failed(code, `The MCP server refused the request with ${status}.`);
}

const MISSING_PROGRAM = new Set(['ENOENT', 'EACCES', 'ENOTDIR', 'ENOEXEC']);

const isLasting = (error: unknown): boolean =>
  error instanceof LastingError ||
  isTlsFault(error) ||
  causesOf(error).some(
    (cause) =>
      MISSING_PROGRAM.has(codeOf(cause) ?? '') ||
      cause.message === 'unexpected redirect' ||
      (cause instanceof ProtocolError && isRefusal(cause.code, cause.message)) ||
      // The handshake was refused, as it is at a wrong address.
      (cause instanceof SdkHttpError && cause.status < 500),
  );

function answerToNoReply(error: unknown, { writes, hasBegunSending, isResumed }: CallProgress): Answer {
  if (hasBegunSending && (isResumed || !isCertificateRefusal(error)))
    return unknownIfWrite(writes, 'The call was sent, but no usable answer came.', 'target_unreachable');
  const why = describeTlsFault(error, 'the MCP server') ?? 'The MCP server cannot be used as it is set up.';
  return (
    answerToAccessError(error) ??
    (isLasting(error)
      ? failed('target_unreachable', `${why} Nothing was sent.`)
      : notSent('The MCP server is not ready. Nothing was sent.'))
  );
}

/** For a call to which no JSON-RPC reply came. */
export function answerToFailure(error: unknown, progress: CallProgress): Answer {
  const detail = describeWithCauses(error);
  const status = statusErrorIn(error);
  if (status === undefined) return { ...answerToNoReply(error, progress), detail };
  const answer =
    (progress.isResumed ? undefined : answerToRefusal(status)) ?? answerToNoReply(error, progress);
  const { http } = status;
  const reason = reasonOf(status);
  const retryAfterMs = answer.outcome === 'deferred' ? retryAfterMsOf(http, Date.now()) : undefined;
  return {
    detail,
    // With `http`, a condition that does not name `status` is not asked about this result.
    ...(reason !== '' && { http, result: errorResult(reason) }),
    ...(retryAfterMs !== undefined && { retryAfterMs }),
    ...answer,
  };
}

/** Rethrows the error of a look-up, as a `LastingError` if trying again cannot help. */
export function rethrowLookUpError(error: unknown): never {
  const { outcome, detail } = answerToFailure(error, {
    writes: false,
    hasBegunSending: false,
    isResumed: false,
  });
  throw new (outcome === 'failed' ? LastingError : Error)(detail, { cause: error });
}
