import { readsEarlier, targetPattern } from '@countersign/config';
import {
  customerNameOf,
  fail,
  handoffStream,
  invalidRequest,
  isoTime,
  ok,
  parseDurationMs,
  scopeCoversPattern,
  sha256,
  taskOf,
  taskStream,
} from '@countersign/core';
import { durationSchema } from '@countersign/core/duration-schema';
import type { HandoffEvent, Refusal, TaskEvent } from '@countersign/core';
import { json, routeOf, time } from '@countersign/http';
import { mintToken, type AgentPrincipal, type Claims } from '@countersign/identity';
import { randomId } from '@countersign/process';
import * as z from 'zod';
import type { Proposer } from './proposer.ts';

const MAX_DEPTH = 8;
/** Proxies commonly refuse a longer header. */
const MAX_TOKEN_LENGTH = 8000;
const MAX_TTL_SECONDS = 366 * 86_400;

const handoffSchema = z.strictObject({
  actions: z.array(z.string()).max(1000).optional(),
  targets: z.array(targetPattern).max(100).optional(),
  context: z
    .record(z.string(), json)
    .optional()
    .describe('Trusted facts about the task, which rules can read.'),
  onBehalfOf: z.string().min(1).max(255).optional().describe('The person whom the agent acts for.'),
  ttl: z
    .union([durationSchema, z.number().positive().max(MAX_TTL_SECONDS)], {
      error: 'must be a duration such as "15m", or a number of seconds.',
    })
    .describe("A duration or seconds. It is cut to the parent token's own life."),
  requesterToken: z
    .boolean()
    .optional()
    .describe('Also mint a token that confirms for that person, or gets them a confirmation link.'),
});

type Handoff = z.output<typeof handoffSchema>;

function refuseToWiden(
  { caller, isTaskStarter, tokenIds }: AgentPrincipal,
  handoff: Handoff,
): Refusal | undefined {
  const widens = (message: string) => ({
    code: 'handoff_widens',
    message: `A handoff only narrows. ${message}`,
  });
  const action = handoff.actions?.find((name) => !caller.actions.includes(name));
  if (action !== undefined) return widens(`This token lacks the action ${JSON.stringify(action)}.`);
  const target = handoff.targets?.find((pattern) => !scopeCoversPattern(caller.scope, pattern));
  if (target !== undefined) return widens(`This token does not cover ${JSON.stringify(target)}.`);
  if (!isTaskStarter && (handoff.context ?? handoff.onBehalfOf ?? handoff.requesterToken)) {
    return widens('Only the own token of an agent with `handoff: required` can set context or onBehalfOf.');
  }
  if (handoff.requesterToken && !handoff.onBehalfOf)
    return invalidRequest('`requesterToken` needs `onBehalfOf`.');
  return tokenIds.length > MAX_DEPTH
    ? invalidRequest(`Handoffs may be at most ${MAX_DEPTH} deep.`)
    : undefined;
}

export const handoffRoute = routeOf<Proposer>()({
  name: 'handOff',
  method: 'POST',
  path: '/v1/handoffs',
  summary: 'Mint a token with less authority than the calling one',
  access: 'starter',
  creates: true,
  body: handoffSchema,
  reply: z.object({
    id: z.string(),
    token: z.string(),
    expiresAt: time,
    requesterToken: z.string().optional(),
  }),
  async handle({ journal, reader, logId, world, logger }, { configuration, principal, body }) {
    const refusal = refuseToWiden(principal, body);
    if (refusal) return fail(refusal);

    const { name, narrowing: parent, caller } = principal;
    const id = randomId(world, 'handoff');
    const ttlMs = typeof body.ttl === 'number' ? Math.ceil(body.ttl * 1000) : parseDurationMs(body.ttl);
    const expiresAtMs = Math.min(world.nowMs() + ttlMs, principal.expiresAtMs ?? Infinity);
    const narrowing = {
      actions: body.actions ?? parent?.actions,
      scope: [...(parent?.scope ?? []), ...(body.targets ? [body.targets] : [])],
      context: body.context ?? caller.context,
      onBehalfOf: body.onBehalfOf ?? caller.agent.onBehalfOf,
    };
    const key = await journal.signingKey();
    const mint = (claims: Claims) => mintToken(claims, key, logId);
    const token = await mint({
      kind: 'handoff',
      name,
      tokenIds: [id, ...principal.tokenIds],
      expiresAtMs,
      narrowing,
    });
    if (token.length > MAX_TOKEN_LENGTH) {
      return fail({
        code: 'too_large',
        message: 'The context, actions and targets of a handoff may total about 5 KB.',
      });
    }
    const requesterToken = body.requesterToken
      ? await mint({
          kind: 'requester',
          name: customerNameOf(id),
          handoffId: id,
          tokenIds: [randomId(world, 'token'), id, ...principal.tokenIds],
          expiresAtMs,
        })
      : undefined;
    const tokenHashes = [token, ...(requesterToken ? [requesterToken] : [])].map((minted) => sha256(minted));
    await journal.record(handoffStream(logId, id), (): HandoffEvent[] => [
      { type: 'HandoffMinted', data: { handoffId: id, tokenHashes } },
    ]);
    if (taskOf({ facts: principal }) === undefined && readsEarlier(configuration)) {
      const data = { taskId: id, restoreCount: (await reader.trust()).restoreIds.length };
      await journal.record(taskStream(logId, id), (): TaskEvent[] => [{ type: 'TaskOpened', data }]);
    }
    logger.info({ agent: name, handoffId: id, parentId: principal.tokenIds[0] }, 'Minted a handoff.');
    return ok({ created: true, body: { id, token, expiresAt: isoTime(expiresAtMs), requesterToken } });
  },
});
