import type { Decision } from '../log/stream.ts';
import type { PlanNote, ProposalEvent } from '../operation/events.ts';
import { OVERTAKEN } from '../operation/execution-commands.ts';
import { expiryOf } from '../operation/policy-commands.ts';
import { isOverdue, type Halt, type PlanProgress, type Proposal } from '../operation/proposal.ts';
import { ok } from '../result.ts';

/** How a plan that has started ends. `failedStep` is the index of the first step that did not run. */
export type PlanEnding =
  | { readonly status: 'executed' }
  | {
      readonly status: 'partial' | 'failed';
      readonly code: string;
      readonly message: string;
      readonly failedStep: number;
    };

export type PlanCommand =
  | { readonly type: 'StartPlan'; readonly nowMs: number }
  | { readonly type: 'BeginStep'; readonly index: number; readonly operationId: string }
  | { readonly type: 'HaltPlan'; readonly halt: Halt }
  | { readonly type: 'WithdrawPlan'; readonly by: string }
  | { readonly type: 'SkipUndo'; readonly index: number }
  /** `progress` is what the ending was worked out from. */
  | { readonly type: 'EndPlan'; readonly ending: PlanEnding; readonly progress: PlanProgress };

export const NO_PROGRESS: PlanProgress = { turns: [], skippedUndos: [] };

export const progressOf = ({ progress }: Proposal): PlanProgress => progress ?? NO_PROGRESS;

/** No further step may begin, and one that has not been sent never will be. */
export const isHalted = ({ halt, withdrawnBy }: PlanProgress): boolean =>
  halt !== undefined || withdrawnBy !== undefined;

function endingEvent({ id: proposalId, progress }: Proposal, ending: PlanEnding): ProposalEvent {
  if (ending.status === 'executed') return { type: 'PlanCompleted', data: { proposalId } };
  const { status, code, ...payload } = ending;
  const by = code === 'cancelled' && progress?.withdrawnBy !== undefined ? [progress.withdrawnBy] : [];
  const data = { proposalId, code, by };
  if (status === 'partial') return { type: 'PlanEndedPartway', data, payload };
  return { type: by.length > 0 ? 'ProposalCancelled' : 'PlanFailed', data, payload };
}

export function decidePlan(plan: Proposal, command: PlanCommand): Decision<ProposalEvent> {
  const proposalId = plan.id;
  const progress = progressOf(plan);
  if (plan.status !== (command.type === 'StartPlan' ? 'approved' : 'running')) return OVERTAKEN;
  switch (command.type) {
    case 'StartPlan':
      return ok([
        isOverdue(plan, command.nowMs) ? expiryOf(plan) : { type: 'PlanStarted', data: { proposalId } },
      ]);
    case 'BeginStep': {
      const { index, operationId } = command;
      return index === progress.turns.length && !isHalted(progress)
        ? ok([{ type: 'PlanStepBegan', data: { proposalId, index, operationId } }])
        : OVERTAKEN;
    }
    case 'HaltPlan': {
      const { index, code, message } = command.halt;
      // Another proposer may have found no fault with that step, and gone on to the next.
      return isHalted(progress) || index < progress.turns.length - 1
        ? OVERTAKEN
        : ok([{ type: 'PlanHalted', data: { proposalId, index, code }, payload: { message } }]);
    }
    case 'WithdrawPlan':
      return ok(
        progress.withdrawnBy ? [] : [{ type: 'PlanWithdrawn', data: { proposalId, by: [command.by] } }],
      );
    case 'SkipUndo': {
      const { index } = command;
      return ok(
        progress.skippedUndos.includes(index)
          ? []
          : [{ type: 'PlanUndoSkipped', data: { proposalId, index } }],
      );
    }
    case 'EndPlan':
      return command.progress.turns.length === progress.turns.length
        ? ok([endingEvent(plan, command.ending)])
        : OVERTAKEN;
  }
}

/** Throws if the note cannot follow what the plan has recorded so far. */
export function progressAfter(plan: Proposal, note: PlanNote & { readonly timeMs: number }): PlanProgress {
  if (plan.status !== 'running') throw new Error(`${note.type} needs a plan that is running`);
  const progress = progressOf(plan);
  switch (note.type) {
    case 'PlanStepBegan': {
      const { index, operationId } = note.data;
      const isDue = index === progress.turns.length && index < (plan.facts.plan?.actions.length ?? 0);
      if (!isDue || isHalted(progress)) throw new Error('it is not the turn of that step');
      return { ...progress, turns: [...progress.turns, { operationId, timeMs: note.timeMs }] };
    }
    case 'PlanHalted': {
      const { index, code } = note.data;
      return { ...progress, halt: { index, code, message: note.payload?.message ?? '' } };
    }
    case 'PlanWithdrawn':
      return { ...progress, withdrawnBy: note.data.by[0] ?? '' };
    case 'PlanUndoSkipped':
      return { ...progress, skippedUndos: [...progress.skippedUndos, note.data.index] };
  }
}
