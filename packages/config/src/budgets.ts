import type { Requirement } from '@countersign/core';
import { requirementOf } from './roles.ts';
import { isBudget, ruleOfLimit, type Limit } from './schema/containment.ts';
import type { Document } from './schema/document.ts';

/** The limits that ask about an action once they are used up. */
export const budgetsOn = ({ limits }: Document, action: string): Limit[] =>
  limits.filter((limit) => isBudget(limit) && limit.actions.includes(action));

export const requirementOfBudget = (limit: Limit): Requirement => ({
  ...requirementOf(ruleOfLimit(limit)),
  limit: { max: limit.max, window: limit.window },
});

export { isBudget, ruleOfLimit, rulesAndBudgetsOf } from './schema/containment.ts';
