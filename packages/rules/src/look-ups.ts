import { expressionOf, variablesFor } from '@countersign/config';
import type { Action, ObserveStep, Situation } from '@countersign/config';
import type { Observation } from '@countersign/connectors';
import { isJsonArray, type Json } from '@countersign/core';
import type { Scope } from '@countersign/expressions';
import { keepBound } from './bind.ts';
import { Denied, evaluating } from './denied.ts';
import { policyError } from './judge.ts';
import { stateOf, type LookUp } from './reading.ts';

export const MAX_LOOK_UPS_PER_OBSERVATION = 100;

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
export function boundValueOf(value: Json, toLook: PlannedLookUp): Json {
  const reply = { value, http: { status: 200, headers: {} } };
  return value === null ? null : keepBound(stateOf(lookUpOf(reply, toLook)), toLook.step.bind);
}

/** What a step is to look up: one set of variables for each look-up, or nothing if `when` skips it. */
export function planLookUps(where: string, step: ObserveStep, variables: Scope): Scope[] | undefined {
  const { when, each } = step;
  if (when !== undefined && !evaluating(where, () => expressionOf(when).test(variables))) return undefined;
  if (each === undefined) return [{}];
  const items = evaluating(where, () => expressionOf(each).evaluate(variables));
  if (!isJsonArray(items)) throw new Denied(policyError(where, '`each` must give a list.'));
  if (items.length > MAX_LOOK_UPS_PER_OBSERVATION) {
    const message = `At most ${MAX_LOOK_UPS_PER_OBSERVATION} items can be looked up for one proposal (${where}).`;
    throw new Denied({ code: 'invalid_arguments', message });
  }
  return items.map((item) => ({ item }));
}
