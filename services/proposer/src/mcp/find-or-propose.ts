import {
  AGAIN_TOOL,
  currentRevisionOf,
  ERASED,
  fail,
  hasFreedTargets,
  isPlan,
  NOT_REPEATABLE,
  ok,
  performerOf,
  PLAN_TOOL,
  requestToRepeat,
  WAIT_TOOL,
} from '@countersign/core';
import type { Json, Result } from '@countersign/core';
import { parseInput, viewPlan } from '@countersign/http';
import { findVisible } from '@countersign/identity';
import { unabridged, type LoadedProposal } from '@countersign/log';
import type { ServerContext } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { planRequestSchema, planSubmissionOf } from '../plans/request.ts';
import { proposalRequestSchema, submissionOf } from '../proposal-request.ts';
import { propose } from '../repeats/index.ts';
import type { Submission } from '../submission.ts';
import type { Exchange } from './exchange.ts';
import { actionCalled, offersPlans } from './tools.ts';

const idArguments = z.strictObject({ id: z.string() });
const planArguments = planRequestSchema.pick({ steps: true, onFailure: true });

/** The request that makes an executed write a second time. */
function requestForSecondWrite({ operation, proposal }: LoadedProposal) {
  const earlier = currentRevisionOf(operation, proposal);
  const { status, details } = earlier;
  if (status !== 'executed' && !hasFreedTargets(earlier))
    return fail({
      code: 'not_executed',
      message: `Only an executed write can be made again, and this one is ${status}.`,
    });
  return details
    ? ok({ action: details.action, args: details.review.args, repeats: { again: proposal.id } })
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

function submissionOfWrite(
  exchange: Exchange,
  asked: { action: string },
  traceparent?: string,
): Result<Submission> {
  return isPerformedByCaller(exchange, asked.action)
    ? fail(PERFORMED_BY_AGENT)
    : ok(submissionOf(exchange, parseInput('call', proposalRequestSchema, asked), traceparent));
}

function submissionOfPlan(
  exchange: Exchange,
  args: unknown,
  repeats: { again?: string },
  traceparent?: string,
) {
  const { steps, onFailure } = parseInput('arguments', planArguments, args);
  const named = steps.map((step) => ({ ...step, action: actionCalled(exchange, step.action) }));
  return ok(planSubmissionOf(exchange, { steps: named, onFailure, repeats }, traceparent));
}

async function submissionOfRepeat(
  exchange: Exchange,
  id: string,
  traceparent?: string,
): Promise<Result<Submission>> {
  const { proposer, principal } = exchange;
  const visible = await findVisible(proposer, principal, id);
  if (!visible.ok) return visible;
  const found = await unabridged(proposer.reader, visible.value);
  if (!isPlan(found.proposal)) {
    const asked = requestForSecondWrite(found);
    return asked.ok ? submissionOfWrite(exchange, asked.value, traceparent) : asked;
  }
  if (!offersPlans(exchange)) return fail({ code: 'unknown_tool', message: 'You have no tool for plans.' });
  const request = requestToRepeat(await viewPlan(proposer, found, exchange));
  return request
    ? submissionOfPlan(exchange, request, { again: id }, traceparent)
    : fail({ code: 'not_executed', message: NOT_REPEATABLE });
}

const idIn = (args: Json) => parseInput('arguments', idArguments, args).id;

async function submissionOfCall(exchange: Exchange, name: string, args: Json, traceparent?: string) {
  if (name === AGAIN_TOOL) return submissionOfRepeat(exchange, idIn(args), traceparent);
  if (name === PLAN_TOOL && offersPlans(exchange)) return submissionOfPlan(exchange, args, {}, traceparent);
  const asked = { action: name, args, repeats: {} };
  return submissionOfWrite(exchange, asked, traceparent);
}

export async function findOrPropose(
  exchange: Exchange,
  name: string,
  args: Json,
  { mcpReq, http }: ServerContext,
): Promise<Result<LoadedProposal & { replayed?: boolean }>> {
  const { proposer, principal, abandoned } = exchange;
  if (name === WAIT_TOOL) return findVisible(proposer, principal, idIn(args));
  const traceparent = z
    .string()
    .safeParse(mcpReq._meta?.traceparent ?? http?.req?.headers.get('traceparent')).data;
  const submission = await submissionOfCall(exchange, name, args, traceparent);
  if (!submission.ok) return submission;
  return propose(proposer, { isHeld: true, ...submission.value }, () =>
    Promise.resolve(abandoned.aborted ? ABANDONED : undefined),
  );
}
