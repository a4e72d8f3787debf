import {
  fail,
  findProposal,
  isPlan,
  ok,
  operationStream,
  showPlanTo,
  standingOfPlan,
} from '@countersign/core';
import type { Operation, Refusal, Result, Status } from '@countersign/core';
import { findVisible, viewerOf, viewProposal, type Principal, type ViewRequest } from '@countersign/identity';
import { loadPlanRun, loadProposal, loadSteps, type LoadedProposal } from '@countersign/log';
import type { PlanView } from './plan-schema.ts';
import { MAX_WAIT_SECONDS, type HttpService, type Wait } from './proposal-reply.ts';
import type { Reply } from './route.ts';

const NO_SUCH_PLAN: Refusal = { code: 'not_found', message: 'There is no such plan.' };

export async function findVisiblePlan(
  service: HttpService,
  principal: Principal,
  id: string,
): Promise<Result<LoadedProposal>> {
  const found = await findVisible(service, principal, id);
  return found.ok && isPlan(found.value.proposal) ? found : fail(NO_SUCH_PLAN);
}

/** Shows a plan that the caller made or may see, and throws for any other. */
export async function viewPlan(
  { names, watcher, logId }: HttpService,
  found: LoadedProposal,
  request: ViewRequest,
): Promise<PlanView> {
  const { principal, configuration } = request;
  const run = await loadPlanRun(watcher, logId, found.proposal);
  const shown = showPlanTo((action) => viewerOf(names, { facts: { action } }, principal, configuration), run);
  if (!shown) throw new Error(`Plan ${found.proposal.id} is not one that this caller may see.`);
  return { ...shown, warnings: viewProposal(names, found, request).warnings };
}

interface Wanted {
  readonly alsoUntil?: Status;
  /** It is kept during the wait, so it must not refer to the request or the plan. */
  readonly replyOf?: (view: PlanView) => Reply;
}

/**
 * Waits until a plan is final, has the status `alsoUntil`, or has a step whose outcome is unknown. Such a step changes
 * nothing in the plan's own stream, so the step that is under way is watched too.
 */
export async function awaitPlan(
  { watcher, world }: HttpService,
  planId: string,
  {
    waitMs,
    signal,
    alsoUntil,
  }: { readonly waitMs: number; readonly signal: AbortSignal; readonly alsoUntil?: Status },
): Promise<LoadedProposal | undefined> {
  const untilMs = world.nowMs() + waitMs;
  for (;;) {
    const found = await loadProposal(watcher, planId);
    if (!found) return undefined;
    const { status, final } = standingOfPlan(await loadSteps(watcher, found.proposal));
    const leftMs = untilMs - world.nowMs();
    if (final || status === 'unknown' || status === alsoUntil || leftMs <= 0 || signal.aborted) return found;
    await untilMoved(watcher, found, leftMs, signal);
    await watcher.catchUp();
  }
}

async function untilMoved(
  watcher: HttpService['watcher'],
  { operationId, proposal: { status, progress, id } }: LoadedProposal,
  waitMs: number,
  given: AbortSignal,
): Promise<void> {
  const moved = new AbortController();
  const wait = { waitMs, signal: moved.signal };
  const giveUp = () => moved.abort();
  given.addEventListener('abort', giveUp);
  const hasMoved = (operation: Operation) => {
    const now = findProposal(operation, id);
    return now?.status !== status || now.progress?.turns.length !== progress?.turns.length;
  };
  const isInDoubt = (operation: Operation) =>
    operation.some((step) => step.facts.step?.planId === id && step.status === 'unknown');
  const turn = progress?.turns.at(-1);
  await Promise.race([
    watcher.until(operationStream(operationId), hasMoved, wait),
    ...(turn ? [watcher.until(operationStream(turn.operationId), isInDoubt, wait)] : []),
  ]).finally(() => {
    given.removeEventListener('abort', giveUp);
    giveUp();
  });
}

/** The plan as the caller may see it, after any wait that they asked for. */
export async function planReplyAfterWait(
  service: HttpService,
  found: LoadedProposal,
  { principal, configuration, query, signal }: Wait,
  { alsoUntil, replyOf = (body) => ({ body }) }: Wanted = {},
): Promise<Reply> {
  const request = { principal, configuration };
  if (query.wait === 0) return replyOf(await viewPlan(service, found, request));
  const waitMs = Math.min(query.wait, MAX_WAIT_SECONDS) * 1000;
  return { later: replyLater(service, found.proposal.id, request, { waitMs, signal, alsoUntil }, replyOf) };
}

const replyLater =
  (
    service: HttpService,
    planId: string,
    request: ViewRequest,
    wait: Parameters<typeof awaitPlan>[2],
    replyOf: NonNullable<Wanted['replyOf']>,
  ) =>
  async () => {
    const found = await awaitPlan(service, planId, wait);
    return found ? ok(replyOf(await viewPlan(service, found, request))) : fail(NO_SUCH_PLAN);
  };
