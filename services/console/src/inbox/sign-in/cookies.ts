import { cookieName, publicUrlOf } from '@countersign/http';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { ConsoleContext } from '../../context.ts';

interface Cookie {
  readonly name: string;
  read(request: FastifyRequest): string | undefined;
  write(reply: FastifyReply, value: string, lifetimeMs: number): void;
  clear(reply: FastifyReply): void;
}

/** `next` is the page that was asked for, and each `flow-…` a sign-in that is under way at the provider. */
export function cookieOf(context: ConsoleContext, purpose: 'session' | 'next' | `flow-${string}`): Cookie {
  const secure = publicUrlOf(context, context.configuration.latest).startsWith('https:');
  const name = cookieName(context.logId, purpose, secure);
  // Lax, so that a link in a notification opens signed in. No GET changes a proposal or a stop.
  const options = { path: '/', httpOnly: true, sameSite: 'lax', secure } as const;
  return {
    name,
    read: (request) => request.cookies[name],
    write: (reply, value, lifetimeMs) =>
      void reply.setCookie(name, value, { ...options, maxAge: Math.ceil(lifetimeMs / 1000) }),
    clear: (reply) => void reply.clearCookie(name, options),
  };
}
