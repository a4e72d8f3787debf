import type { AnyActions, Change, Json, JsonObject, Outcome } from './types.ts';

/** Stands for a field of an earlier step's result. */
export type StepValue = { readonly $step: number; readonly path: string };

/** An argument that is a field of an earlier step's result, as in `fromStep(0, 'items.0.id')`. Steps count from 0. */
export const fromStep = (index: number, path: string): StepValue => ({ $step: index, path });

/** One write of a plan, as it is proposed. */
export type PlanStep<Actions extends object = AnyActions> = {
  [Action in keyof Actions & string]: {
    readonly action: Action;
    readonly args: { readonly [Name in keyof Actions[Action]]: Actions[Action][Name] | StepValue };
  };
}[keyof Actions & string];

/** `partial` means that some steps took effect, and the others never will. */
export type PlanOutcome = Outcome | 'partial';

/** What has come of one step. */
export interface StepState {
  readonly index: number;
  /** Of the step's own proposal, once its turn has come. */
  readonly id?: string;
  /** Its proposal's. Before it has one, `planned`, `skipped` or `denied`. */
  readonly status: string;
  readonly final: boolean;
  readonly outcome: Outcome;
  readonly action: string | null;
  readonly args: JsonObject | null;
  readonly targets?: readonly string[];
  readonly code?: string;
  readonly message?: string;
  readonly result?: Json;
  readonly reference?: string;
  /** The arguments that come from results. */
  readonly references?: readonly { readonly arg: string; readonly step: number; readonly path: string }[];
  /** The earlier steps that write to its targets. */
  readonly after?: readonly number[];
  /** The latest proposal to undo it, or the status `not_undoable`. */
  readonly undo?: {
    readonly id?: string;
    readonly status: string;
    readonly final: boolean;
    readonly outcome: Outcome;
  };
  /** This and the next two come only where the action exposes them. */
  readonly summary?: string;
  readonly observed?: JsonObject;
  readonly drift?: readonly Change[];
}

/** A plan as its agent sees it. Only the outcome `done` means that every step took effect. */
export interface Plan {
  readonly id: string;
  readonly status: string;
  readonly final: boolean;
  readonly outcome: PlanOutcome;
  readonly code?: string;
  readonly message?: string;
  readonly digest: string;
  readonly key?: string;
  readonly proposedAt: string;
  readonly updatedAt: string;
  readonly expiresAt?: string;
  readonly onFailure?: 'stop' | 'undo';
  /** The index of the step that was denied, or of the first that did not run. */
  readonly failedStep?: number;
  readonly steps: readonly StepState[];
  readonly replayed?: boolean;
  /** For a repeat without a key: that nothing new was run, and how to ask for a second plan. */
  readonly note?: string;
}

export const planPathOf = (plan: string | Pick<Plan, 'id'>): string =>
  `/v1/plans/${encodeURIComponent(typeof plan === 'string' ? plan : plan.id)}`;
