import {
  AGAIN_TOOL,
  currentRevisionOf,
  isCrowded,
  isPlan,
  operationStream,
  WAIT_TOOL,
} from '@countersign/core';
import type { Json, Operation, Refusal } from '@countersign/core';
import { refusalForError } from '@countersign/http';
import { findVisible } from '@countersign/identity';
import { randomHex } from '@countersign/process';
import { inputRequired, ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import type { CallToolResult, InputRequiredResult, ServerContext } from '@modelcontextprotocol/server';
import { declaresTasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import { join } from '../repeats/calls.ts';
import type { Patience } from './clients.ts';
import type { Exchange } from './exchange.ts';
import { findOrPropose } from './find-or-propose.ts';
import { resultOfRefusal } from './results.ts';
import { roundIn, stateOf, type Round } from './rounds.ts';
import { workingTaskOf } from './tasks.ts';
import { describeStatus, endedWithError, proposalIn, resultOf, statusOf, untilMoved } from './views.ts';
import { viewOf, watchOf, type View, type Watch } from './views.ts';
import { withdraw } from './withdraw.ts';

const PROGRESS_INTERVAL_MS = 5000;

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
  readonly answerByMs: number;
  /** Set if the call goes on in another request once this one's time is up. */
  readonly nextRound: Round | undefined;
  readonly resultOf: (view: View) => CallToolResult;
}

type Answer = CallToolResult | InputRequiredResult;

type Progress = { readonly result: Answer } | { readonly watch: Watch; readonly words: string };

/** The call's result if the proposal has ended, has reached one of `alsoUntil`, or the call must answer. */
async function progressOf(exchange: Exchange, call: Call, operation: Operation): Promise<Progress> {
  const { proposer, signal } = exchange;
  const proposal = proposalIn(operation, call.proposalId);
  const view = await viewOf(exchange, { operationId: call.operationId, operation, proposal });
  // A server that is stopping offers no further round, since there may be no other to take it.
  if (view.final || call.alsoUntil.includes(statusOf(view)) || signal.aborted)
    return { result: call.resultOf(view) };
  if (proposer.world.nowMs() < call.answerByMs)
    return { watch: watchOf(view), words: describeStatus(exchange, view) };
  const { nextRound } = call;
  return { result: nextRound ? inputRequired({ requestState: stateOf(nextRound) }) : call.resultOf(view) };
}

async function nextProgress(exchange: Exchange, call: Call, watch: Watch): Promise<Progress> {
  const { proposer } = exchange;
  const moved = await untilMoved(exchange, watch, call.answerByMs - proposer.world.nowMs());
  return progressOf(exchange, call, moved ?? (await proposer.reader.load(operationStream(call.operationId))));
}

const resultMaker =
  (
    exchange: Exchange,
    { takesTasks, replayed, hadEnded }: Record<'takesTasks' | 'replayed' | 'hadEnded', boolean>,
  ) =>
  (view: View): CallToolResult =>
    takesTasks && !view.final && statusOf(view) !== 'unknown'
      ? { resultType: 'task', content: [], ...workingTaskOf(exchange, view) }
      : resultOf(exchange, replayed ? { ...view, replayed } : view, replayed && hadEnded);

async function leaveIfAbandoned(exchange: Exchange, { proposalId, callId }: Call): Promise<void> {
  if (callId !== undefined && exchange.abandoned.aborted) await withdraw(exchange, proposalId, callId);
}

function timingOf({ arrivedAtMs, waitMs }: Exchange, patience: Patience | undefined, next: Round) {
  return patience
    ? {
        answerByMs: arrivedAtMs + patience.waitMs,
        nextRound: next.count <= patience.rounds ? next : undefined,
      }
    : { answerByMs: arrivedAtMs + waitMs, nextRound: undefined };
}

/**
 * A model that waits on an unknown outcome has been told of it already. Answering at once would only make it ask
 * again in a loop.
 */
const endsOnUnknown = (name: string, first: View): boolean =>
  name !== WAIT_TOOL || statusOf(first) !== 'unknown' || endedWithError(first);

interface Begun {
  readonly call?: Call;
  readonly progress: Progress;
}

const refused = (refusal: Refusal): Begun => ({ progress: { result: resultOfRefusal(refusal) } });

/** Goes on with a call that has found and joined its proposal in an earlier request. It proposes nothing. */
async function resume(exchange: Exchange, name: string, round: Round): Promise<Begun> {
  const { proposer, principal } = exchange;
  const found = await findVisible(proposer, principal, round.proposalId);
  if (!found.ok) return refused(found.reason);
  const first = await viewOf(exchange, found.value);
  const replayed = name !== WAIT_TOOL && round.callId !== round.proposalId;
  const call = {
    operationId: found.value.operationId,
    proposalId: round.proposalId,
    alsoUntil: endsOnUnknown(name, first) ? ['unknown'] : [],
    callId: round.callId,
    ...timingOf(exchange, exchange.patience, { ...round, count: round.count + 1 }),
    resultOf: resultMaker(exchange, { takesTasks: false, replayed, hadEnded: false }),
  };
  return { call, progress: await progressOf(exchange, call, found.value.operation) };
}

/** Finds or makes the proposal, and joins the calls that rely on it. */
async function begin(exchange: Exchange, name: string, args: Json, context: ServerContext): Promise<Begun> {
  const { proposer } = exchange;
  const submitted = await findOrPropose(exchange, name, args, context);
  if (!submitted.ok) return refused(submitted.reason);
  const found = submitted.value;
  const { replayed = false } = found;
  const first = await viewOf(exchange, found);
  // An unknown tool is recorded and counted by breakers like any denial, but MCP requires it to be reported as a
  // protocol error.
  if (
    name !== WAIT_TOOL &&
    name !== AGAIN_TOOL &&
    !isPlan(found.proposal) &&
    first.code === 'unknown_tool' &&
    !exchange.principal.caller.actions.includes(name)
  )
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, `unknown_tool: ${first.message ?? ''}`);

  const takesTasks = declaresTasksExtension(context);
  const alsoUntil = takesTasks ? ['pending'] : [];
  if (endsOnUnknown(name, first)) alsoUntil.push('unknown');
  const resultOfView = resultMaker(exchange, {
    takesTasks,
    replayed,
    hadEnded: first.final || endedWithError(first),
  });
  if (replayed && isCrowded(currentRevisionOf(found.operation, found.proposal))) {
    const joined = await join(proposer, found, null);
    return { progress: { result: resultOfView(await viewOf(exchange, joined)) } };
  }

  // A client that asked for the proposal by its id knows of the proposal, even if this call is cancelled.
  const isById = found.replayed === undefined;
  const callId = isById ? undefined : replayed ? randomHex(proposer.world) : found.proposal.id;
  const proposalId = found.proposal.id;
  const patience = isById || replayed ? exchange.patience : exchange.firstPatience;
  const call = {
    operationId: found.operationId,
    proposalId,
    alsoUntil,
    callId,
    ...timingOf(exchange, takesTasks ? undefined : patience, { count: 1, proposalId, callId }),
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

async function answer(exchange: Exchange, name: string, context: ServerContext): Promise<Answer> {
  const report = progressReporter(context);
  const wantsProgress = context.mcpReq._meta?.progressToken !== undefined;
  const { call, progress: first } = await exchange.sentArguments.use(async (args) => {
    await report('Checking the call.');
    const round = roundIn(context.mcpReq.requestState<string>());
    if (!round.ok) return refused(round.reason);
    return round.value ? resume(exchange, name, round.value) : begin(exchange, name, args, context);
  });
  try {
    let progress = first;
    while (!('result' in progress)) {
      const { watch, words } = progress;
      await report(words);
      // The same words are repeated, since reading a large proposal again for each report would be costly.
      const reporting = wantsProgress
        ? setInterval(() => void report(words), PROGRESS_INTERVAL_MS)
        : undefined;
      progress = await nextProgress(exchange, call as Call, watch).finally(() => clearInterval(reporting));
    }
    return progress.result;
  } finally {
    if (call) await leaveIfAbandoned(exchange, call);
  }
}

/** Whatever goes wrong becomes a result that the model can read, with no private text in it. */
export function callTool(exchange: Exchange, name: string, context: ServerContext): Promise<Answer> {
  return answer(exchange, name, context).catch((error: unknown) => {
    if (error instanceof ProtocolError) throw error;
    const refusal = refusalForError(error);
    if (refusal.code !== 'invalid_request')
      exchange.proposer.logger.error({ err: error }, 'An MCP call failed.');
    return resultOfRefusal(refusal);
  });
}
