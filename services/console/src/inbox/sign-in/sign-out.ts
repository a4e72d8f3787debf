import { signInStream, signOut } from '@countersign/core';
import { sendProblem, type Gate } from '@countersign/http';
import type { PersonPrincipal } from '@countersign/identity';
import type { FastifyInstance } from 'fastify';
import type { ConsoleContext } from '../../context.ts';
import { cookieOf } from './cookies.ts';

export function mountSignOut(app: FastifyInstance, context: ConsoleContext, gate: Gate): void {
  app.post('/inbox/sign-out', async (request, reply) => {
    const admitted = await gate.admitRequest(request, 'staff', true);
    if (!admitted.ok) return sendProblem(reply, admitted.reason);
    const { name, voter } = admitted.value.principal as PersonPrincipal;
    await context.journal.record(signInStream(context.logId, name), (signIns) =>
      signOut(signIns, voter.tokenId),
    );
    cookieOf(context, 'session').clear(reply);
    return { name };
  });
}
