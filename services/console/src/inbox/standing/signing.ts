import { standingDigestOf } from '@countersign/core';
import { parseInput, sendProblem, standingRequestSchema, type Gate } from '@countersign/http';
import { findVisible, type PersonPrincipal } from '@countersign/identity';
import { standingGiftOf } from '@countersign/rules';
import type { FastifyInstance } from 'fastify';
import * as z from 'zod';
import type { ConsoleContext } from '../../context.ts';

const requestSchema = z.strictObject({ id: z.string().max(200), standing: standingRequestSchema });

/** Tells the browser what a passkey must sign for these terms. It is made with the proposal's private nonce. */
export function mountStandingDigest(app: FastifyInstance, context: ConsoleContext, gate: Gate): void {
  app.post('/inbox/passkeys/standing-digest', async (request, reply) => {
    const admitted = await gate.admitRequest(request, 'staff');
    if (!admitted.ok) return sendProblem(reply, admitted.reason);
    const { id, standing } = parseInput('body', requestSchema, request.body);
    const principal = admitted.value.principal as PersonPrincipal;
    const found = await findVisible(context, principal, id);
    if (!found.ok) return sendProblem(reply, found.reason);
    const { proposal } = found.value;
    const gift = standingGiftOf(admitted.value.configuration, principal.voter, proposal, standing);
    return gift.ok
      ? { digest: standingDigestOf(proposal.facts.digest, gift.value.bounds) }
      : sendProblem(reply, gift.reason);
  });
}
