import { expressionOf, variablesFor } from '@countersign/config';
import type { Action, ObserveStep, Situation } from '@countersign/config';
import type { Observation } from '@countersign/connectors';
import { isJsonArray, ok, type Json, type Result } from '@countersign/core';
import type { Scope } from '@countersign/expressions';
import { keepBound } from './bind.ts';
import { evaluating, lookUpDenied, policyError, type LookUpFault } from './denials.ts';
import { stateOf, type LookUp } from './reading.ts';

const MAX_LOOK_UPS_PER_OBSERVATION = 100;

/** One look-up of an observation, or of `reconcile`. `more` holds further variables, such as `item`. */
export interface PlannedLookUp {
  readonly where: string;
  readonly action: Action;
  readonly situation: Situation;
  readonly step: ObserveStep;
  readonly more: Scope;
}

export const lookUpOf = (
  reply: Observation,
  { where, action, situation, step, more }: PlannedLookUp,
): LookUp => ({
  where,
  step,
  reply,
  variablesWith: (ofReply) => variablesFor(action, situation, { ...more, ...ofReply }),
});

/** What is kept of a reply that a case supplies. It is taken to have come with status 200. */
export function boundValueOf(value: Json, planned: PlannedLookUp): Result<Json, LookUpFault> {
  if (value === null) return ok(null);
  const state = stateOf(lookUpOf({ value, http: { status: 200, headers: {} } }, planned));
  return state.ok ? ok(keepBound(state.value, planned.step.bind)) : state;
}

/** Plans a step's look-ups, as one set of extra variables for each. Undefined if the step's `when` skips it. */
export function planLookUps(
  where: string,
  step: ObserveStep,
  variables: Scope,
): Result<Scope[] | undefined, LookUpFault> {
  const { when, each } = step;
  const isWanted = evaluating(where, () => when === undefined || expressionOf(when).test(variables));
  if (!isWanted.ok) return lookUpDenied(isWanted.reason);
  if (!isWanted.value) return ok(undefined);
  if (each === undefined) return ok([{}]);
  const items = evaluating(where, () => expressionOf(each).evaluate(variables));
  if (!items.ok) return lookUpDenied(items.reason);
  if (!isJsonArray(items.value)) return lookUpDenied(policyError(where, '`each` must give a list.'));
  if (items.value.length > MAX_LOOK_UPS_PER_OBSERVATION) {
    const message = `At most ${MAX_LOOK_UPS_PER_OBSERVATION} items can be looked up for one proposal (${where}).`;
    return lookUpDenied({ code: 'invalid_arguments', message });
  }
  return ok(items.value.map((item) => ({ item })));
}
