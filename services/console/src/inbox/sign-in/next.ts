import type { FastifyReply, FastifyRequest } from 'fastify';
import type { ConsoleContext } from '../../context.ts';
import { QUEUE_PATH, SIGN_IN_PATH } from '../paths.ts';
import { cookieOf } from './cookies.ts';

/** Long enough to wait for a link from an operator, or to leave the provider's page open over lunch. */
export const SIGN_IN_TIMEOUT_MS = 12 * 60 * 60_000;

/** Only a page of the inbox, so that a sign-in can never be made to lead somewhere else, or into another sign-in. */
export function nextPage(asked: unknown): string {
  if (typeof asked !== 'string' || !/^\/inbox([/?][!-~]{0,2000})?$/.test(asked)) return QUEUE_PATH;
  const { pathname } = new URL(asked, 'http://localhost');
  return `${pathname}/`.startsWith(`${QUEUE_PATH}/`) && !pathname.startsWith(SIGN_IN_PATH)
    ? asked
    : QUEUE_PATH;
}

export const nextIn = (query: unknown): string => nextPage((query as { next?: unknown }).next);

/** A link is made elsewhere and cannot carry the page. Base64 keeps the longest address within one cookie. */
export function rememberNext(context: ConsoleContext, reply: FastifyReply, next: string): void {
  // A tab in the background is sent to the sign-in page too, when it looks for changes.
  if ((reply.request.headers['sec-fetch-dest'] ?? 'document') !== 'document') return;
  cookieOf(context, 'next').write(reply, Buffer.from(next).toString('base64url'), SIGN_IN_TIMEOUT_MS);
}

export const rememberedNext = (context: ConsoleContext, request: FastifyRequest): string =>
  nextPage(Buffer.from(cookieOf(context, 'next').read(request) ?? '', 'base64url').toString());
