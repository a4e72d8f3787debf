import {
  AGAIN_TOOL,
  currentRevisionOf,
  ERASED,
  fail,
  findProposal,
  isCrowded,
  ok,
  operationStream,
  WAIT_TOOL,
} from '@countersign/core';
import type { Operation, Result } from '@countersign/core';
import { parseInput, refusalForError, type ProposalView } from '@countersign/http';
import { findVisible, viewProposal } from '@countersign/identity';
import { unabridged, type LoadedProposal } from '@countersign/log';
import { randomHex } from '@countersign/process';
import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import type { CallToolResult, ServerContext } from '@modelcontextprotocol/server';
import { declaresTasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import { z } from 'zod';
import { proposalRequestSchema, submissionOf } from '../proposal-request.ts';
import { join } from '../repeats/calls.ts';
import { propose } from '../repeats/index.ts';
import type { Exchange } from './exchange.ts';
import { describeStatus, resultOf, resultOfRefusal, statusOf } from './results.ts';
import { workingTaskOf } from './tasks.ts';
import { withdraw } from './withdraw.ts';

const PROGRESS_INTERVAL_MS = 5000;

const idArguments = z.strictObject({ id: z.string() });

type Report = (message: string) => Promise<void>;

function progressReporter({ mcpReq }: ServerContext): Report {
  const progressToken = mcpReq._meta?.progressToken;
  let progress = 0;
  return async (message) => {
    if (progressToken === undefined) return;
    const params = { progressToken, progress: progress++, message };
    // A client that has left loses its progress and nothing else.
    await mcpReq.notify({ method: 'notifications/progress', params }).catch(() => undefined);
  };
}

/** Follows a proposal until it has ended, reaches one of `alsoUntil`, or the call must answer. */
async function follow(
  exchange: Exchange,
  { operationId, operation, proposal }: LoadedProposal,
  alsoUntil: readonly string[],
  report: Report,
): Promise<ProposalView> {
  const { proposer, signal, answerByMs } = exchange;
  const ownIn = (state: Operation) => findProposal(state, proposal.id) ?? proposal;
  for (let state = operation; ;) {
    const view = viewProposal(
      proposer.names,
      await unabridged(proposer.reader, { operationId, operation: state, proposal: ownIn(state) }),
      exchange,
    );
    const status = statusOf(view);
    const leftMs = answerByMs - proposer.world.nowMs();
    if (view.final || alsoUntil.includes(status) || leftMs <= 0 || signal.aborted) return view;
    await report(describeStatus(exchange, view));
    state = await proposer.watcher.until(
      operationStream(operationId),
      (next) => currentRevisionOf(next, ownIn(next)).status !== status,
      { waitMs: Math.min(leftMs, PROGRESS_INTERVAL_MS), signal },
    );
  }
}

/** Joins the calls that rely on a proposal, follows it, and leaves again if the client gives up. */
async function hold(
  exchange: Exchange,
  found: LoadedProposal & { replayed?: boolean },
  alsoUntil: readonly string[],
  report: Report,
): Promise<ProposalView> {
  const { proposer, abandoned } = exchange;
  // The client asked for the proposal by its id, so it knows of the proposal even if this call is cancelled.
  if (found.replayed === undefined)
    return follow(exchange, await join(proposer, found, null), alsoUntil, report);
  if (found.replayed && isCrowded(currentRevisionOf(found.operation, found.proposal)))
    return viewProposal(
      proposer.names,
      await unabridged(proposer.reader, await join(proposer, found, null)),
      exchange,
    );
  const callId = found.replayed ? randomHex(proposer.world) : found.proposal.id;
  try {
    const held = found.replayed ? await join(proposer, found, callId) : found;
    return await follow(exchange, held, alsoUntil, report);
  } finally {
    if (abandoned.aborted) await withdraw(exchange, found, callId);
  }
}

/** The request that makes an executed write a second time. */
async function requestForSecondWrite({ proposer, principal }: Exchange, id: string) {
  const found = await findVisible(proposer, principal, id);
  if (!found.ok) return found;
  const { status, details } = currentRevisionOf(found.value.operation, found.value.proposal);
  if (status !== 'executed')
    return fail({
      code: 'not_executed',
      message: `Only an executed write can be made again, and this one is ${status}.`,
    });
  return details
    ? ok({ action: details.action, args: details.review.args, repeats: { again: id } })
    : fail(ERASED);
}

const ABANDONED = { code: 'cancelled', message: 'Its caller gave up before it was made.' };

async function findOrPropose(
  exchange: Exchange,
  name: string,
  { mcpReq, http }: ServerContext,
): Promise<Result<LoadedProposal & { replayed?: boolean }>> {
  const { proposer, principal, abandoned, sentArguments: args = {} } = exchange;
  const namedId = () => parseInput('arguments', idArguments, args).id;
  if (name === WAIT_TOOL) return findVisible(proposer, principal, namedId());
  const asked =
    name === AGAIN_TOOL
      ? await requestForSecondWrite(exchange, namedId())
      : ok({ action: name, args, repeats: {} });
  if (!asked.ok) return asked;
  const request = parseInput('call', proposalRequestSchema, asked.value);
  const traceparent = z
    .string()
    .safeParse(mcpReq._meta?.traceparent ?? http?.req?.headers.get('traceparent')).data;
  return propose(proposer, { isHeld: true, ...submissionOf(exchange, request, traceparent) }, () =>
    Promise.resolve(abandoned.aborted ? ABANDONED : undefined),
  );
}

async function answer(exchange: Exchange, name: string, context: ServerContext): Promise<CallToolResult> {
  const report = progressReporter(context);
  await report('Checking the call.');
  const submitted = await findOrPropose(exchange, name, context);
  if (!submitted.ok) return resultOfRefusal(submitted.reason);
  const found = await unabridged(exchange.proposer.reader, submitted.value);
  const { replayed = false } = found;
  const first = viewProposal(exchange.proposer.names, found, exchange);
  // An unknown tool is recorded and counted by breakers like any denial, but MCP requires it to be reported as a
  // protocol error.
  if (
    name !== WAIT_TOOL &&
    name !== AGAIN_TOOL &&
    first.code === 'unknown_tool' &&
    !exchange.principal.caller.actions.includes(name)
  )
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, `unknown_tool: ${first.message ?? ''}`);

  const takesTasks = declaresTasksExtension(context);
  const alsoUntil = takesTasks ? ['pending'] : [];
  // A model that waits on an unknown outcome has been told of it already. Answering at once would only make it ask
  // again in a loop.
  if (name !== WAIT_TOOL || statusOf(first) !== 'unknown') alsoUntil.push('unknown');
  const view = await hold(exchange, found, alsoUntil, report);
  if (takesTasks && !view.final && statusOf(view) !== 'unknown')
    return { resultType: 'task', content: [], ...workingTaskOf(exchange, view) };
  return resultOf(exchange, replayed ? { ...view, replayed } : view, replayed && first.final);
}

/** Whatever goes wrong becomes a result that the model can read, with no private text in it. */
export function callTool(exchange: Exchange, name: string, context: ServerContext): Promise<CallToolResult> {
  return answer(exchange, name, context).catch((error: unknown) => {
    if (error instanceof ProtocolError) throw error;
    const refusal = refusalForError(error);
    if (refusal.code !== 'invalid_request')
      exchange.proposer.logger.error({ err: error }, 'An MCP call failed.');
    return resultOfRefusal(refusal);
  });
}
