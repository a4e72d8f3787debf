import { TOPICS } from '@countersign/bus';
import {
  isOperationEventType,
  nextPlanMove,
  operationIdOf,
  operationIdOfStream,
  operationStream,
} from '@countersign/core';
import { isFinal, progressOf, TRANSITIONS } from '@countersign/core';
import type { PlanMove, PlanRun, Proposal } from '@countersign/core';
import { commandProposal, loadPlanRun } from '@countersign/log';
import type { RunningService } from '@countersign/process';
import { startWorker, type WorkHandler } from '@countersign/work';
import { LRUCache } from 'lru-cache';
import type { Proposer } from '../proposer.ts';
import { proposeUndo } from '../undo.ts';
import { beginStep, makeStep } from './steps.ts';

const RETRY_MS = 1000;
const MAX_AWAITED = 50_000;

/** Is told of the operation that a plan waits for. */
type Await = (operationId: string) => void;

async function undoStep(turn: Parameters<typeof beginStep>[0], step: Proposal): Promise<boolean> {
  const { proposer, configuration, run, index } = turn;
  const { id, facts } = run.plan;
  const source = { reference: `Undo of ${step.id}, since its plan ${id} failed` };
  const undone = await proposeUndo(proposer, configuration, step, () => ({
    tokenIds: facts.tokenIds,
    source,
    undoneFor: id,
  }));
  if (!undone.ok && ['overloaded', 'overtaken'].includes(undone.reason.code)) return false;
  // A denial before the target is read is recorded in an operation of its own, where the plan would never find it.
  const { undos } = await loadPlanRun(proposer.reader, proposer.logId, run.plan);
  if (!undos[index]) await commandProposal(proposer, id, { type: 'SkipUndo', index });
  return true;
}

/** False if it must be tried again after a pause. */
async function carryOut(
  proposer: Proposer,
  run: PlanRun,
  move: Exclude<PlanMove, { type: 'wait' }>,
): Promise<boolean> {
  const { plan } = run;
  if (move.type === 'halt') await commandProposal(proposer, plan.id, { type: 'HaltPlan', halt: move.halt });
  else if (move.type === 'end')
    await commandProposal(proposer, plan.id, {
      type: 'EndPlan',
      ending: move.ending,
      progress: progressOf(plan),
    });
  else if (move.type === 'withdraw') {
    const by = progressOf(plan).withdrawnBy ?? plan.facts.agent;
    await commandProposal(proposer, move.proposal.id, { type: 'CancelProposal', by });
  } else {
    const configuration = await proposer.configuration.active();
    if (!configuration) return false;
    const turn = { proposer, configuration, run, index: move.index };
    if (move.type === 'undo') return undoStep(turn, move.step);
    if (move.type === 'make') return makeStep(turn);
    await beginStep(turn);
  }
  return true;
}

/**
 * Does whatever a running plan needs, until it must wait for a step. Each move is decided from the log alone, so any
 * number of proposers may run this at once, and any may take over after a crash.
 */
async function advancePlan(
  proposer: Proposer,
  operationId: string,
  onAwait: Await = () => undefined,
): ReturnType<WorkHandler> {
  const { reader, watcher, logId, world } = proposer;
  for (let awaitedId: string | undefined; ;) {
    await watcher.catchUp();
    const plan = (await reader.load(operationStream(operationId))).at(-1);
    if (plan?.status !== 'running') return undefined;
    const run = await loadPlanRun(reader, logId, plan);
    const move = nextPlanMove(run, world.nowMs());
    if (move.type !== 'wait') {
      if (!(await carryOut(proposer, run, move))) return { againInMs: RETRY_MS };
    } else if (move.proposal.id === awaitedId) return undefined;
    else {
      // It may have ended before we began to listen, so it is read once more.
      awaitedId = move.proposal.id;
      onAwait(operationIdOf(awaitedId) ?? '');
    }
  }
}

/** The proposer that last advanced a plan goes on when the awaited step ends. If it is gone, the sweep wakes another. */
export async function startPlans(proposer: Proposer): Promise<RunningService> {
  const waiting = new LRUCache<string, string>({ maxSize: MAX_AWAITED, sizeCalculation: () => 1 });
  const worker = await startWorker(proposer, TOPICS.plans, (operationId) =>
    advancePlan(proposer, operationId, (awaitedId) => waiting.set(awaitedId, operationId)),
  );
  const stopListening = proposer.watcher.onEvent(({ type, stream }) => {
    if (!isOperationEventType(type) || !isFinal(TRANSITIONS[type].to)) return;
    const endedId = operationIdOfStream(stream) ?? '';
    const operationId = waiting.get(endedId);
    waiting.delete(endedId);
    if (operationId) worker.add(operationId, operationStream(operationId).name);
  });
  return {
    async stop() {
      stopListening();
      await worker.stop();
    },
  };
}
