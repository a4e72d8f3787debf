import { bearerTokenIn, sendProblem, type Gate } from '@countersign/http';
import type { FastifyInstance } from 'fastify';
import type { ConsoleContext } from '../../context.ts';
import { cookieOf } from './cookies.ts';
import { endSession } from './sessions.ts';

export function mountSignOut(app: FastifyInstance, context: ConsoleContext, gate: Gate): void {
  app.post('/inbox/sign-out', async (request, reply) => {
    const admitted = await gate.admitRequest(request, 'staff', true);
    // The gate checks that our own page sent this before it looks at the session. One that has ended is no failure.
    if (!admitted.ok && admitted.reason.code !== 'unauthenticated')
      return sendProblem(reply, admitted.reason);
    const cookie = cookieOf(context, 'session');
    const { authorization } = request.headers;
    const token = authorization === undefined ? cookie.read(request) : bearerTokenIn(authorization);
    if (token !== undefined) {
      await endSession(context, token);
      cookie.clear(reply);
    }
    return {};
  });
}
