import { STATUS_CODES } from 'node:http';
import {
  InputError,
  IntegrityError,
  invalidRequest,
  NewerReleaseError,
  StoreUnavailableError,
  TooManyValuesError,
} from '@countersign/core';
import type { Refusal } from '@countersign/core';
import type { FastifyReply } from 'fastify';
import * as z from 'zod';
import { FieldsError, type FieldsRefusal } from './field-faults.ts';

export const MAX_BODY_BYTES = 4 * 1024 * 1024;
export const BODY_TOO_LARGE: Refusal = { code: 'too_large', message: 'A request body may be at most 4 MiB.' };

/** The one place where a refusal gets its HTTP status. Any other code is a conflict with recorded state. */
const STATUS_BY_CODE: Readonly<Record<string, number>> = {
  invalid_request: 400,
  unauthenticated: 401,
  forbidden: 403,
  role_required: 403,
  self_approval: 403,
  passkey_required: 403,
  passkey_refused: 403,
  handoff_required: 403,
  handoff_widens: 403,
  not_found: 404,
  too_large: 413,
  unsupported_media_type: 415,
  key_conflict: 422,
  rate_limited: 429,
  overloaded: 429,
  backlog_full: 429,
  internal_error: 500,
  untrusted_log: 500,
  store_unavailable: 503,
  not_following: 503,
  newer_release: 503,
  bus_unavailable: 503,
  start_delayed: 503,
  finish_delayed: 503,
  configuration_inactive: 503,
};

export const problemSchema = z
  .looseObject({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    code: z.string().describe('What to branch on.'),
    detail: z.string(),
    fields: z
      .array(z.object({ field: z.string(), message: z.string() }))
      .optional()
      .describe('The fields at fault, each with a sentence for a person who filled in a form.'),
  })
  .meta({ id: 'Problem', description: 'An RFC 9457 problem: the request was not taken.' });

export function problemOf(refusal: FieldsRefusal): object {
  const { code, message, facts, fields } = refusal;
  const status = statusOf(refusal);
  return {
    type: 'about:blank',
    title: STATUS_CODES[status],
    status,
    code,
    detail: message,
    ...(fields && { fields }),
    ...facts,
  };
}

export const statusOf = ({ code }: Refusal): number => STATUS_BY_CODE[code] ?? 409;

export function sendProblem(reply: FastifyReply, refusal: FieldsRefusal): FastifyReply {
  const status = statusOf(refusal);
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  if (status === 429 || status === 503) reply.header('retry-after', '1');
  return reply.code(status).type('application/problem+json').send(problemOf(refusal));
}

export function refusalForError(error: unknown): FieldsRefusal {
  if (error instanceof FieldsError) return { ...invalidRequest(error.message), fields: error.fields };
  if (error instanceof TooManyValuesError) return { code: 'too_large', message: error.message };
  if (error instanceof InputError) return invalidRequest(error.message);
  if (error instanceof IntegrityError) return { code: 'untrusted_log', message: error.message };
  if (error instanceof StoreUnavailableError) {
    const message = `${error.forCallers} The request may or may not have been recorded. It is safe to send it again.`;
    return { code: error instanceof NewerReleaseError ? 'newer_release' : 'store_unavailable', message };
  }
  const { statusCode = 500, message = '' } = error as { statusCode?: number; message?: string };
  if (statusCode === 413) return BODY_TOO_LARGE;
  if (statusCode === 415)
    return { code: 'unsupported_media_type', message: 'Send `content-type: application/json`.' };
  if (statusCode >= 400 && statusCode < 500) return invalidRequest(message);
  return {
    code: 'internal_error',
    message: "Countersign failed on this request. The service's log says where.",
  };
}
