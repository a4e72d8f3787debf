import type { Requirement } from '@countersign/core';
import { requirementOf } from './roles.ts';
import type { Limit } from './schema/containment.ts';
import type { Document } from './schema/document.ts';
import type { Rule } from './schema/policy.ts';

export const isBudget = ({ then }: Limit): boolean => then === 'ask';

/** The limits that ask about an action once they are used up. */
export const budgetsOn = ({ limits }: Document, action: string): Limit[] =>
  limits.filter((limit) => isBudget(limit) && limit.actions.includes(action));

/** The rule that a limit acts as once it is used up. */
export const ruleOfLimit = ({ actions, per, sum, max, window, then = 'deny', ...asking }: Limit): Rule => ({
  ...asking,
  when: true,
  then,
  shadow: false,
});

export const requirementOfBudget = (limit: Limit): Requirement => ({
  ...requirementOf(ruleOfLimit(limit)),
  limit: { max: limit.max, window: limit.window },
});
