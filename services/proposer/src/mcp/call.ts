import {
  AGAIN_TOOL,
  currentRevisionOf,
  ERASED,
  fail,
  findProposal,
  hasFreedTargets,
  isCrowded,
  ok,
  operationStream,
  performerOf,
  WAIT_TOOL,
} from '@countersign/core';
import type { Json, Operation, Proposal, Result } from '@countersign/core';
import { parseInput, refusalForError, type ProposalView } from '@countersign/http';
import { findVisible, viewProposal } from '@countersign/identity';
import { unabridged, type LoadedProposal } from '@countersign/log';
import { randomHex } from '@countersign/process';
import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import type { CallToolResult, ServerContext } from '@modelcontextprotocol/server';
import { declaresTasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import * as z from 'zod';
import { proposalRequestSchema, submissionOf } from '../proposal-request.ts';
import { join } from '../repeats/calls.ts';
import { propose } from '../repeats/index.ts';
import type { Exchange } from './exchange.ts';
import { resultOf, resultOfRefusal, describeStatus, statusOf } from './results.ts';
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

/**
 * A call that has its proposal. It holds only ids and words, since thousands of calls may wait and their proposals may
 * be large.
 */
interface Call {
  readonly operationId: string;
  readonly proposalId: string;
  /** The statuses that end the wait, besides the final ones. */
  readonly alsoUntil: readonly string[];
  /** Set if the call can withdraw from the proposal. */
  readonly callId: string | undefined;
  readonly resultOf: (view: ProposalView) => CallToolResult;
}

type Progress = { readonly result: CallToolResult } | { readonly status: string; readonly words: string };

function ownProposalIn(operation: Operation, { proposalId }: Call): Proposal {
  const proposal = findProposal(operation, proposalId);
  if (!proposal) throw new Error(`Proposal ${proposalId} is no longer in its operation.`);
  return proposal;
}

/** The call's result if the proposal has ended, has reached one of `alsoUntil`, or the call must answer. */
async function progressOf(exchange: Exchange, call: Call, operation: Operation): Promise<Progress> {
  const { proposer, signal, answerByMs } = exchange;
  const found = { operationId: call.operationId, operation, proposal: ownProposalIn(operation, call) };
  const view = viewProposal(proposer.names, await unabridged(proposer.reader, found), exchange);
  const status = statusOf(view);
  const mustAnswer = proposer.world.nowMs() >= answerByMs || signal.aborted;
  return view.final || call.alsoUntil.includes(status) || mustAnswer
    ? { result: call.resultOf(view) }
    : { status, words: describeStatus(exchange, view) };
}

async function nextProgress(exchange: Exchange, call: Call, status: string): Promise<Progress> {
  const { proposer, signal, answerByMs } = exchange;
  const operation = await proposer.watcher.until(
    operationStream(call.operationId),
    (next) => currentRevisionOf(next, ownProposalIn(next, call)).status !== status,
    { waitMs: answerByMs - proposer.world.nowMs(), signal },
  );
  return progressOf(exchange, call, operation);
}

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

async function findOrPropose(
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

const resultMaker =
  (
    exchange: Exchange,
    { takesTasks, replayed, hadEnded }: Record<'takesTasks' | 'replayed' | 'hadEnded', boolean>,
  ) =>
  (view: ProposalView): CallToolResult =>
    takesTasks && !view.final && statusOf(view) !== 'unknown'
      ? { resultType: 'task', content: [], ...workingTaskOf(exchange, view) }
      : resultOf(exchange, replayed ? { ...view, replayed } : view, replayed && hadEnded);

async function leaveIfAbandoned(exchange: Exchange, { proposalId, callId }: Call): Promise<void> {
  if (callId !== undefined && exchange.abandoned.aborted) await withdraw(exchange, proposalId, callId);
}

/** Finds or makes the proposal, and joins the calls that rely on it. */
async function begin(
  exchange: Exchange,
  name: string,
  args: Json,
  context: ServerContext,
): Promise<{ readonly call?: Call; readonly progress: Progress }> {
  const { proposer } = exchange;
  const submitted = await findOrPropose(exchange, name, args, context);
  if (!submitted.ok) return { progress: { result: resultOfRefusal(exchange, submitted.reason) } };
  const found = await unabridged(proposer.reader, submitted.value);
  const { replayed = false } = found;
  const first = viewProposal(proposer.names, found, exchange);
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
  if (name !== WAIT_TOOL || statusOf(first) !== 'unknown' || hasFreedTargets(first))
    alsoUntil.push('unknown');
  const resultOfView = resultMaker(exchange, {
    takesTasks,
    replayed,
    hadEnded: first.final || hasFreedTargets(first),
  });
  if (replayed && isCrowded(currentRevisionOf(found.operation, found.proposal))) {
    const joined = await unabridged(proposer.reader, await join(proposer, found, null));
    return { progress: { result: resultOfView(viewProposal(proposer.names, joined, exchange)) } };
  }

  // A client that asked for the proposal by its id knows of the proposal, even if this call is cancelled.
  const isById = found.replayed === undefined;
  const callId = isById ? undefined : replayed ? randomHex(proposer.world) : found.proposal.id;
  const call = {
    operationId: found.operationId,
    proposalId: found.proposal.id,
    alsoUntil,
    callId,
    resultOf: resultOfView,
  };
  try {
    const joined = isById || replayed ? await join(proposer, found, callId ?? null) : found;
    return { call, progress: await progressOf(exchange, call, joined.operation) };
  } catch (error) {
    await leaveIfAbandoned(exchange, call);
    throw error;
  }
}

async function answer(exchange: Exchange, name: string, context: ServerContext): Promise<CallToolResult> {
  const report = progressReporter(context);
  const wantsProgress = context.mcpReq._meta?.progressToken !== undefined;
  const { call, progress: first } = await exchange.sentArguments.use(async (args) => {
    await report('Checking the call.');
    return begin(exchange, name, args, context);
  });
  try {
    let progress = first;
    while (!('result' in progress)) {
      const { status, words } = progress;
      await report(words);
      // The same words are repeated, since reading a large proposal again for each report would be costly.
      const reporting = wantsProgress
        ? setInterval(() => void report(words), PROGRESS_INTERVAL_MS)
        : undefined;
      progress = await nextProgress(exchange, call as Call, status).finally(() => clearInterval(reporting));
    }
    return progress.result;
  } finally {
    if (call) await leaveIfAbandoned(exchange, call);
  }
}

/** Whatever goes wrong becomes a result that the model can read, with no private text in it. */
export function callTool(exchange: Exchange, name: string, context: ServerContext): Promise<CallToolResult> {
  return answer(exchange, name, context).catch((error: unknown) => {
    if (error instanceof ProtocolError) throw error;
    const refusal = refusalForError(error);
    if (refusal.code !== 'invalid_request')
      exchange.proposer.logger.error({ err: error }, 'An MCP call failed.');
    return resultOfRefusal(exchange, refusal);
  });
}
