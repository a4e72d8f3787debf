import {
  AGAIN_TOOL,
  currentRevisionOf,
  ERASED,
  fail,
  hasFreedTargets,
  ok,
  performerOf,
  WAIT_TOOL,
} from '@countersign/core';
import type { Json, Result } from '@countersign/core';
import { parseInput } from '@countersign/http';
import { findVisible } from '@countersign/identity';
import type { LoadedProposal } from '@countersign/log';
import type { ServerContext } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { proposalRequestSchema, submissionOf } from '../proposal-request.ts';
import { propose } from '../repeats/index.ts';
import type { Exchange } from './exchange.ts';

const idArguments = z.strictObject({ id: z.string() });

/** The request that makes an executed write a second time. */
async function requestForSecondWrite({ proposer, principal }: Exchange, id: string) {
  const found = await findVisible(proposer, principal, id);
  if (!found.ok) return found;
  const earlier = currentRevisionOf(found.value.operation, found.value.proposal);
  const { status, details } = earlier;
  if (status !== 'executed' && !hasFreedTargets(earlier))
    return fail({
      code: 'not_executed',
      message: `Only an executed write can be made again, and this one is ${status}.`,
    });
  return details
    ? ok({ action: details.action, args: details.review.args, repeats: { again: id } })
    : fail(ERASED);
}

const ABANDONED = { code: 'cancelled', message: 'Its caller gave up before it was made.' };

const PERFORMED_BY_AGENT = {
  code: 'performed_by_agent',
  message:
    "The agent's own program performs this action, so it cannot be called over MCP. Nothing was proposed.",
};

/** A person would be asked to approve what nobody then performs. */
function isPerformedByCaller({ configuration, principal }: Exchange, name: string): boolean {
  const action = principal.caller.actions.includes(name) ? configuration.actions.get(name) : undefined;
  return action !== undefined && performerOf(action) === 'agent';
}

export async function findOrPropose(
  exchange: Exchange,
  name: string,
  args: Json,
  { mcpReq, http }: ServerContext,
): Promise<Result<LoadedProposal & { replayed?: boolean }>> {
  const { proposer, principal, abandoned } = exchange;
  const namedId = () => parseInput('arguments', idArguments, args).id;
  if (name === WAIT_TOOL) return findVisible(proposer, principal, namedId());
  const asked =
    name === AGAIN_TOOL
      ? await requestForSecondWrite(exchange, namedId())
      : ok({ action: name, args, repeats: {} });
  if (!asked.ok) return asked;
  if (isPerformedByCaller(exchange, asked.value.action)) return fail(PERFORMED_BY_AGENT);
  const request = parseInput('call', proposalRequestSchema, asked.value);
  const traceparent = z
    .string()
    .safeParse(mcpReq._meta?.traceparent ?? http?.req?.headers.get('traceparent')).data;
  return propose(proposer, { isHeld: true, ...submissionOf(exchange, request, traceparent) }, () =>
    Promise.resolve(abandoned.aborted ? ABANDONED : undefined),
  );
}
