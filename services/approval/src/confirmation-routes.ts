import {
  confirmationOf,
  CUSTOMER_ANSWERS,
  customerAskedBy,
  declineThroughLink,
  fail,
  isoTime,
  NO_SUCH_PROPOSAL,
  NOTHING_TO_CONFIRM,
  ok,
  operationStream,
  refuseUnlessSigned,
} from '@countersign/core';
import type { CustomerAnswer, Result } from '@countersign/core';
import {
  CONFIRMATION_PATH,
  confirmationLinkOf,
  linkSecret,
  loadConfirmationFacts,
  openConfirmationLink,
  parseInput,
  publicUrlOf,
  routeOf,
  sendProblem,
  time,
} from '@countersign/http';
import type { OpenedLink, Server } from '@countersign/http';
import { findVisible } from '@countersign/identity';
import * as z from 'zod';
import type { Approval } from './approval.ts';
import { approve } from './decisions.ts';

/** The caller could confirm by themselves, so a link gives nobody an authority that they lacked. */
export const confirmationLinkRoute = routeOf<Approval>()({
  name: 'confirmationLink',
  method: 'POST',
  path: '/v1/proposals/{id}/confirmation-link',
  summary: 'Get the one-time link with which a customer confirms or declines',
  access: 'customer',
  reply: z.object({
    url: z.string().describe('Whoever has it can answer as the customer. Keep it from the agent.'),
    expiresAt: time.optional(),
  }),
  async handle(approval, { principal, configuration, id }) {
    const found = await findVisible(approval, principal, id);
    if (!found.ok) return found;
    const { proposal } = found.value;
    const refusal = refuseUnlessSigned(principal.voter, proposal);
    if (refusal) return fail(refusal);
    const customer = customerAskedBy(proposal, principal.voter.tokenId);
    if (customer?.handoffId !== principal.voter.handoffId) return fail(NO_SUCH_PROPOSAL);
    const factsOf = await loadConfirmationFacts(approval, configuration);
    if (confirmationOf(proposal, customer, factsOf(proposal)).stage !== 'open')
      return fail(NOTHING_TO_CONFIRM);
    const url =
      publicUrlOf(approval, configuration) + (await confirmationLinkOf(approval, proposal, customer));
    const { expiresAtMs } = proposal;
    return ok({ body: { url, expiresAt: expiresAtMs === undefined ? undefined : isoTime(expiresAtMs) } });
  },
});

const answerSchema = z.strictObject({ secret: linkSecret, answer: z.enum(CUSTOMER_ANSWERS) });

async function record(
  approval: Approval,
  link: OpenedLink,
  answer: CustomerAnswer,
): Promise<Result<unknown>> {
  const { principal, configuration, operationId, proposal, factsOf } = link;
  const { id, facts } = proposal;
  if (link.stage !== 'open') return fail(NOTHING_TO_CONFIRM);
  if (answer === 'confirm')
    return approve(approval, { principal, configuration, id }, { digest: facts.digest });
  return approval.journal.change(operationStream(operationId), (operation) =>
    declineThroughLink(operation, id, principal.voter, factsOf),
  );
}

/** Takes a press on the customer's page, which then asks the console what came of it. */
export function mountConfirmationAnswer(approval: Approval, { app, gate }: Server): void {
  app.post<{ Params: { id: string } }>(`${CONFIRMATION_PATH}/:id/answer`, async (request, reply) => {
    const { secret, answer } = parseInput('body', answerSchema, request.body);
    const link = await openConfirmationLink(approval, gate, request.params.id, secret);
    const recorded = link.ok ? await record(approval, link.value, answer) : link;
    return recorded.ok ? reply.code(204).send() : sendProblem(reply, recorded.reason);
  });
}
