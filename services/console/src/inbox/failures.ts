import { TOKENS } from '@countersign/core';
import { csrfTokenOf, type FieldsRefusal, type Gate } from '@countersign/http';
import type { PersonPrincipal } from '@countersign/identity';
import type { FastifyReply } from 'fastify';
import type { ConsoleContext } from '../context.ts';
import { barePageWithStop } from './layout.ts';
import type { Visit } from './page.ts';
import { sendFailure } from './replies.ts';
import { cookieOf } from './sign-in/cookies.ts';

/** Admits as setting a stop does: without an active configuration, and past any limit on requests. */
async function findOperator(
  context: ConsoleContext,
  gate: Gate,
  session: string,
): Promise<Visit | undefined> {
  const admitted = await gate.admit(session, 'operator', true);
  if (!admitted.ok) return undefined;
  const principal = admitted.value.principal as PersonPrincipal;
  const tokens = await context.reader.load(TOKENS);
  return { ...admitted.value, principal, tokens, context, path: '', id: '', query: {} };
}

/** A page that fails is when an operator is most likely to want to stop writes, so theirs has the button. */
export async function sendFailedPage(
  context: ConsoleContext,
  gate: Gate,
  reply: FastifyReply,
  refusal: FieldsRefusal,
): Promise<FastifyReply> {
  const session = cookieOf(context, 'session').read(reply.request) ?? '';
  // What made the page fail may hide who is asking too. A stop would then be refused as well.
  const operator = await findOperator(context, gate, session).catch(() => undefined);
  return sendFailure(
    reply,
    refusal,
    operator && ((page) => barePageWithStop(operator, page, csrfTokenOf(session))),
  );
}
