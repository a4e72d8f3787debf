import { MAX_DIGESTS_SIGNED, mustSign, passkeysAt, voteChallengeOf, type Proposal } from '@countersign/core';
import { parseInput, sendProblem, type Gate } from '@countersign/http';
import { optionsToSign } from '@countersign/identity';
import type { FastifyInstance } from 'fastify';
import * as z from 'zod';
import type { ConsoleContext } from '../../context.ts';
import { markup, type Content } from '../markup.ts';
import type { Visit } from '../page.ts';
import { loadUsable, pageSchema } from './usable.ts';

const requestSchema = pageSchema.extend({ digests: z.array(z.string().max(200)).max(MAX_DIGESTS_SIGNED) });

/** The field of an approval that names what was shown. It also tells the browser whether to have that signed. */
export const digestField = ({ principal }: Visit, proposal: Proposal): Content =>
  markup`<input type="hidden" name="digest" value="${proposal.facts.digest}" ${mustSign(principal.voter, proposal) && 'data-sign'}>`;

export function mountVoteOptions(app: FastifyInstance, context: ConsoleContext, gate: Gate): void {
  app.post('/inbox/passkeys/vote-options', async (request, reply) => {
    const admitted = await gate.admitRequest(request, 'staff');
    if (!admitted.ok) return sendProblem(reply, admitted.reason);
    const { origin, digests } = parseInput('body', requestSchema, request.body);
    const own = (await loadUsable(context)).filter(({ name }) => name === admitted.value.principal.name);
    const here = passkeysAt(origin, own);
    return here.ok
      ? optionsToSign(origin, voteChallengeOf(digests), here.value)
      : sendProblem(reply, here.reason);
  });
}
