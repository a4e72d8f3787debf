import {
  AGAIN_TOOL as SERVERS_AGAIN_TOOL,
  hasFreedTargets,
  phaseOf,
  PLAN_TOOL as SERVERS_PLAN_TOOL,
  WAIT_TOOL as SERVERS_WAIT_TOOL,
} from '@countersign/core';
import type { CountersignError } from './error.ts';
import { currentStatus } from './follow.ts';
import type { PlanOutcome, StepState } from './plans.ts';
import type { Change, Json, Proposal } from './types.ts';

// The types are spelt out so that the published declarations need nothing of the server's.
export const WAIT_TOOL: 'countersign_wait' = SERVERS_WAIT_TOOL;
export const AGAIN_TOOL: 'countersign_again' = SERVERS_AGAIN_TOOL;
export const PLAN_TOOL: 'countersign_plan' = SERVERS_PLAN_TOOL;

/** What the model reads. Every ending is a value, because frameworks answer a throw by inviting a retry. */
export interface ToolResult {
  readonly id?: string;
  /** The proposal's, or `error` where Countersign gave none. */
  readonly status: string;
  readonly final: boolean;
  /** Only a plan's can be `partial`. */
  readonly outcome: PlanOutcome;
  /** What this means, and what to do next. */
  readonly note: string;
  readonly code?: string;
  readonly message?: string;
  readonly result?: Json;
  readonly reference?: string;
  /** How a reviewer changed the arguments. */
  readonly changes?: readonly Change[];
  /** This call was joined to an identical earlier one. */
  readonly repeated?: true;
  readonly summary?: string;
  readonly observed?: Json;
  readonly drift?: readonly Change[];
  /** This and the next come only with a plan. */
  readonly steps?: readonly Omit<StepState, 'final' | 'args' | 'targets' | 'references' | 'after'>[];
  readonly failedStep?: number;
}

function explain(proposal: Proposal): string {
  const waitAgain = `Do not say that it is done. To keep waiting, call ${WAIT_TOOL} with this id.`;
  if (hasFreedTargets(proposal.successor ?? proposal))
    return `This ended with an error, and may have done part of its work. To make this very call once more, call ${AGAIN_TOOL} with this id.`;
  switch (phaseOf({ ...proposal, status: currentStatus(proposal) })) {
    case 'done':
      return 'Done.';
    case 'no_effect':
      return 'This ended with no effect. Do not say that it is done.';
    case 'unknown':
      return `It is not known whether this took effect. Do not try it another way. ${waitAgain}`;
    case 'running':
      return `This has started, and has not finished. ${waitAgain}`;
    case 'approved':
      return `This is approved, and has not run yet. ${waitAgain}`;
    case 'waiting':
    case 'needs_approval':
      return `This has not run yet, and may still run once it is approved. ${waitAgain}`;
  }
}

export function resultOf(proposal: Proposal, repeat?: false | { readonly canAskAgain: boolean }): ToolResult {
  const isRepeat = Boolean(repeat);
  const { id, final, outcome, code, message, result, reference, changes } = proposal;
  const { summary, observed, drift } = proposal.successor ?? proposal;
  const note = [
    isRepeat && `Nothing new was run: this repeats proposal ${proposal.id}.`,
    changes?.length && 'The arguments were edited: see `changes`.',
    explain(proposal),
    repeat &&
      repeat.canAskAgain &&
      outcome === 'done' &&
      `If you really want it a second time, call ${AGAIN_TOOL} with this id.`,
  ]
    .filter(Boolean)
    .join(' ');
  const fields = { id, status: currentStatus(proposal), final, outcome, note, code, message, result };
  const more = { reference, changes, summary, observed, drift, repeated: isRepeat || undefined };
  // The AI SDK accepts only JSON, which has no `undefined`.
  return JSON.parse(JSON.stringify({ ...fields, ...more })) as ToolResult;
}

/** For an approved proposal that only the agent can perform, in a run that has no function for it. */
export const resultWithoutFunction = (proposal: Proposal): ToolResult => ({
  ...resultOf(proposal),
  note: 'This is approved, and has not run. This run cannot perform it, so waiting will not help. Do not say that it is done.',
});

export function resultOfFailure({ code, message, outcome }: CountersignError): ToolResult {
  const note =
    outcome === 'none'
      ? 'Nothing was proposed.'
      : 'It is not known whether this took effect. Repeating this exact call is safe; do not try it another way.';
  return { status: 'error', final: outcome === 'none', outcome, note, code, message };
}
