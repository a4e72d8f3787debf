import {
  conditionOf,
  expressionOf,
  judgedCasesOf,
  looseVariablesFor,
  readingOfChecks,
  variablesFor,
} from '@countersign/config';
import type { Action, Situation } from '@countersign/config';
import { CHECK_WITHOUT_MESSAGE, recordOfMoment, type Denial } from '@countersign/core';
import { createRenderer, withinBudget, type Scope } from '@countersign/expressions';
import { evaluating } from './denials.ts';
import { denialAcross, possibleSituations } from './moments.ts';

const ONLY_IF_RESPELT =
  'It holds as the target is spelt, but not for another spelling that may name the same thing.';

function findFailure(action: Action, situation: Situation, target: string | undefined): Denial | undefined {
  const variables = variablesFor(action, situation, { target });
  let loose: Scope | undefined;
  for (const { require, else: code, message } of action.checks) {
    const checked = evaluating(`check ${code}`, () => {
      const holdsAsSpelt = conditionOf(require).test(variables);
      loose ??= looseVariablesFor(action, situation, { target });
      if (holdsAsSpelt && expressionOf(require).test(loose)) return undefined;
      const fallback = `${CHECK_WITHOUT_MESSAGE}${require.trim()}`;
      return {
        code,
        message: message === undefined ? fallback : createRenderer(variables).text(message),
        ...(holdsAsSpelt && { detail: ONLY_IF_RESPELT }),
      };
    });
    const denial = checked.ok ? checked.value : checked.reason;
    if (denial) return denial;
  }
  return undefined;
}

/** Checks must also hold for where a link leads. */
function findFailureIn(action: Action, situation: Situation): Denial | undefined {
  const linked = judgedCasesOf(action, situation).filter(({ isLinked }) => isLinked);
  return withinBudget(() =>
    linked.reduce(
      (denial, found) => denial ?? findFailure(action, found.situation, found.target),
      findFailure(action, situation, situation.targets?.[0]),
    ),
  );
}

/** The denial of the first check that fails, if any does. */
export function denialOfFailedCheck(action: Action, situation: Situation): Denial | undefined {
  if (action.checks.length === 0) return undefined;
  const denial = denialAcross(possibleSituations(situation).map((one) => findFailureIn(action, one)));
  if (!denial || !situation.moment) return denial;
  const { now, earlier } = readingOfChecks(action);
  return now || earlier ? { moment: recordOfMoment(situation.moment), ...denial } : denial;
}
