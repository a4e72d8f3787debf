import { fail, isAgentKeyId, isJsonObject, ok, type Refusal, type Result } from '@countersign/core';
import { parseInput, waitQuery, type Reply, type Route } from '@countersign/http';
import * as z from 'zod';
import { planRequestSchema, planSubmissionOf } from '../plans/request.ts';
import { replyToPlan } from '../plans/routes.ts';
import { proposalRequestSchema, submissionOf } from '../proposal-request.ts';
import type { Proposer } from '../proposer.ts';
import { PROPOSER_ROUTES, replyToProposal } from '../routes.ts';
import type { SealedRequest } from './authenticate.ts';
import { proposeOnce } from './propose-once.ts';
import type { Sender } from './sender.ts';

const headSchema = z.strictObject({
  method: z.string(),
  path: z.string(),
  wait: waitQuery.shape.wait,
  token: z.string().optional(),
  traceparent: z.string().optional(),
});

/** What a sealed request asks for: one of the routes of the HTTP API. */
export interface Call extends z.output<typeof headSchema> {
  readonly route: Route<Proposer>;
  /** The `{id}` in the path, if it has one. */
  readonly id: string;
}

const ROUTES = PROPOSER_ROUTES.map((route) => ({
  route,
  pattern: new RegExp(`^${route.path.replace('{id}', '([^/]+)')}$`),
}));

const NO_SUCH_ROUTE: Refusal = {
  code: 'not_found',
  message: 'There is no such route for agents. The `path` takes no query: send `wait` beside it.',
};

/** The key of an agent with `handoff: required` is in the hands of the very agent that its handoffs constrain. */
const KEY_CANNOT_MINT: Refusal = {
  code: 'forbidden',
  message: "A key cannot mint handoffs. Send the agent's token, or a handoff's, as `token`.",
};

/** Throws an `InputError` that names each field at fault. */
export function findCall({ content }: SealedRequest): Result<Call> {
  const head = parseInput('head', headSchema, content);
  const found = ROUTES.find(({ route, pattern }) => route.method === head.method && pattern.test(head.path));
  if (!found) return fail(NO_SUCH_ROUTE);
  return ok({ route: found.route, id: found.pattern.exec(head.path)?.[1] ?? '', ...head });
}

/** Does what HTTP would, with the same code. So an agent sees the same of a proposal whichever way it asks. */
export async function runCall(
  proposer: Proposer,
  request: SealedRequest,
  { route, id, wait, traceparent }: Call,
  { sender, signal }: { readonly sender: Sender; readonly signal: AbortSignal },
): Promise<Result<Reply>> {
  if (!request.body.ok) return request.body;
  const sent = request.body.value ?? {};
  const asked = { query: { wait }, signal, ...sender };
  if (route.name === 'propose') {
    const body = parseInput('body', proposalRequestSchema, sent);
    const submitted = await proposeOnce(proposer, request, sender, submissionOf(sender, body, traceparent));
    return replyToProposal(proposer, submitted, asked, body);
  }
  if (route.name === 'proposePlan') {
    const submission = planSubmissionOf(sender, parseInput('body', planRequestSchema, sent), traceparent);
    return replyToPlan(proposer, await proposeOnce(proposer, request, sender, submission), asked);
  }
  if (route.name === 'handOff' && sender.principal.tokenIds.some(isAgentKeyId)) return fail(KEY_CANNOT_MINT);
  // Kafka may deliver a request twice, and both copies must get the same answer.
  const claimed = route.name === 'start' && isJsonObject(sent) ? { claim: request.receipt, ...sent } : sent;
  const body = route.body && parseInput('body', route.body, claimed);
  return route.handle(proposer, { id, body, header: () => undefined, ...asked });
}
