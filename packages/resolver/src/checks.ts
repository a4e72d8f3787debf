import { expressionOf, variablesFor, type Action, type Situation } from '@countersign/config';
import type { Denial } from '@countersign/core';
import { createRenderer } from '@countersign/expressions';
import { denialFrom, evaluating } from './denied.ts';

/** The denial of the first check that fails, if any does. */
export function findFailedCheck(action: Action, situation: Situation): Denial | undefined {
  const variables = variablesFor(action, situation);
  try {
    for (const { require, else: code, message } of action.checks) {
      const denial = evaluating(`check ${code}`, () => {
        if (expressionOf(require).test(variables)) return undefined;
        const fallback = `This must hold, and does not: ${require.trim()}`;
        return { code, message: message === undefined ? fallback : createRenderer(variables).text(message) };
      });
      if (denial) return denial;
    }
    return undefined;
  } catch (error) {
    return denialFrom(error);
  }
}
