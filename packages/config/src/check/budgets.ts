import { describeShortfall, shortfallsOf } from '@countersign/core';
import { isBudget, requirementOfBudget } from '../budgets.ts';
import { faultIf, type Fault } from '../faults.ts';
import { staffingOf } from '../roles.ts';
import type { Limit } from '../schema/containment.ts';
import type { Document } from '../schema/document.ts';

const NOBODY = { name: '', owner: null, onBehalfOf: null };

/** Votes, notices and the log name what asked, so that name must mean one thing. */
export const validateBudgetName = ({ policy }: Document, limit: Limit): Fault[] =>
  faultIf(
    isBudget(limit) && policy.some(({ name }) => name === limit.name),
    ['name'],
    `"${limit.name}" is also the name of a rule. A limit that asks needs a name of its own.`,
  );

/** Finds the limits that ask for votes which nobody could ever give, or nobody but an agent's owner. */
export function findUnmeetableBudgets(document: Document): Fault[] {
  const staffing = staffingOf(document);
  return document.limits.flatMap((limit, index): Fault[] => {
    const requirement = requirementOfBudget(limit);
    if (!isBudget(limit) || requirement.role === null) return [];
    // Any holder of the role may be the requester, since a handoff can name anyone.
    const ofAnyone = [{ ...requirement, byRequester: false }];
    if (shortfallsOf(ofAnyone, staffing, { agent: NOBODY, editors: [] }).length > 0) {
      const message = `too few people have the role ${requirement.role}, so what passes this limit can never be approved.`;
      return [{ path: ['limits', index], message }];
    }
    return Object.entries(document.agents).flatMap(([name, { owner, actions }]) => {
      if (owner === undefined || limit.by || !actions.some((one) => limit.actions.includes(one))) return [];
      const review = { agent: { name, owner, onBehalfOf: null }, editors: [] };
      return shortfallsOf([requirement], staffing, review).map((shortfall) => ({
        path: ['agents', name, 'owner'],
        message: `an owner may not approve, so a proposal of this agent that passes the limit ${limit.name} can never be approved. ${describeShortfall(shortfall)} Give the role to another person.`,
      }));
    });
  });
}
