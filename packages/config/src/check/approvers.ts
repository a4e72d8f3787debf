import { describeShortfall, shortfallsOf, type ReviewedAgent } from '@countersign/core';
import { ExpressionError } from '@countersign/expressions';
import type { Action } from '../configuration.ts';
import type { Fault } from '../faults.ts';
import { requirementOf, staffingOf } from '../roles.ts';
import type { Document } from '../schema/document.ts';
import { DEFAULT_RULE, type Rule } from '../schema/policy.ts';
import { conditionOf } from '../variables.ts';

/** Whether a rule matches an agent's calls of an action. Undefined if that depends on the call. */
function matchesEveryCall(rule: Rule, { name, owner }: ReviewedAgent, action: Action): boolean | undefined {
  const { effect, connection, environment } = action;
  const condition = conditionOf(rule.when);
  // `has(agent.onBehalfOf)` would be false here, where it should be unknown.
  if (/\bhas\(\s*(agent|action)\b/.test(condition.source)) return undefined;
  try {
    return condition.test({
      agent: { name, owner },
      action: { name: action.name, effect, connection, environment },
    });
  } catch (error) {
    if (error instanceof ExpressionError) return undefined;
    throw error;
  }
}

/** Of rules with `when: small`, `when: huge` and `when: "!small && !huge"`, one always matches. */
function hasOpposites(rules: readonly Rule[]): boolean {
  const opposites = rules.flatMap(({ when }) => (/^\w+$/.test(String(when)) ? `!${when}` : []));
  return rules.some(({ when }) =>
    String(when)
      .split('&&')
      .every((part) => opposites.includes(part.trim())),
  );
}

/** The rules that may ask someone about a call, as far as the file alone can tell. */
function rulesThatMayAsk({ policy }: Document, agent: ReviewedAgent, action: Action): Rule[] {
  const enforced = policy.filter(({ shadow }) => !shadow);
  const certain = enforced.filter((rule) => matchesEveryCall(rule, agent, action));
  if (certain.some(({ then }) => then === 'deny')) return [];
  const possible = enforced.filter(
    (rule) => rule.then === 'ask' && matchesEveryCall(rule, agent, action) !== false,
  );
  return certain.length > 0 || hasOpposites(enforced) ? possible : [...possible, DEFAULT_RULE];
}

/** Finds the rules that nobody could ever meet, and those that nobody could meet without an agent's owner. */
export function findUnmeetableRules(document: Document, actions: ReadonlyMap<string, Action>): Fault[] {
  const staffing = staffingOf(document);
  const shortfallOf = (requirement: ReturnType<typeof requirementOf>, agent: ReviewedAgent) =>
    shortfallsOf([requirement], staffing, { agent, editors: [] })[0];
  // Any holder of the role may be the requester, since a handoff can name anyone.
  const isNeverMet = (rule: Rule) =>
    rule.then === 'ask' &&
    requirementOf(rule).role !== null &&
    shortfallOf({ ...requirementOf(rule), byRequester: false }, { name: '', owner: null, onBehalfOf: null });

  const forEveryAgent = document.policy.flatMap((rule, index): Fault[] => {
    const message = `too few people have the role ${requirementOf(rule).role ?? ''}, so what this rule matches can never be approved.`;
    return isNeverMet(rule) ? [{ path: ['policy', index], message }] : [];
  });
  const forOwnedAgents = Object.entries(document.agents).flatMap(([name, { owner, actions: allowed }]) => {
    if (owner === undefined) return [];
    const agent = { name, owner, onBehalfOf: null };
    const asking = allowed.flatMap((one) => rulesThatMayAsk(document, agent, actions.get(one) as Action));
    return [...new Set(asking)].flatMap((rule): Fault[] => {
      const shortfall = !rule.by && !isNeverMet(rule) && shortfallOf(requirementOf(rule), agent);
      if (!shortfall) return [];
      const which = rule === DEFAULT_RULE ? 'no rule' : `the rule ${rule.name}`;
      const message = `an owner may not approve, so a proposal of this agent that ${which} matches can never be approved. ${describeShortfall(shortfall)} Give the role to another person.`;
      return [{ path: ['agents', name, 'owner'], message }];
    });
  });
  return [...forEveryAgent, ...forOwnedAgents];
}
