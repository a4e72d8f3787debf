import {
  budgetsOn,
  conditionOf,
  DEFAULT_EXPIRY,
  DEFAULT_RULE,
  expressionOf,
  judgedCasesOf,
  looseVariablesFor,
  readsMoment,
  requirementOf,
  requirementOfBudget,
  rulesAndBudgetsOf,
  variablesFor,
  withLetsBehind,
} from '@countersign/config';
import type { Action, Configuration, Document, JudgedCase, Rule, Situation } from '@countersign/config';
import {
  distinctRequirements,
  keptRequirementsBeside,
  parseDurationMs,
  recordOfMoment,
  type Denial,
  type PartialReview,
  type Requirement,
  type Verdict,
} from '@countersign/core';
import { withinBudget, type Scope } from '@countersign/expressions';
import { policyError } from './denials.ts';
import { withExceptions } from './exceptions.ts';
import { denialAcross, possibleSituations } from './moments.ts';
import { standingOfferOf } from './standing.ts';

/** A call, with what its proposal must keep asking if it is an edit. */
type Judged = Situation & Pick<PartialReview, 'keptRequirements' | 'overBudget'>;

interface Match {
  readonly rule: Rule;
  /** Present if its condition could not be evaluated. */
  readonly fault?: Denial;
  /** It matches only if the target ignores how its name is spelt. */
  readonly isLoose?: boolean;
}

const targetReaders = new WeakMap<Action, Map<Rule, boolean>>();

function readsTarget(action: Action, rule: Rule): boolean {
  const known = targetReaders.get(action) ?? new Map<Rule, boolean>();
  const reads =
    known.get(rule) ??
    withLetsBehind(action, [expressionOf(rule.when)]).some(({ references }) =>
      references.some(([variable]) => variable === 'target'),
    );
  targetReaders.set(action, known.set(rule, reads));
  return reads;
}

/**
 * Each target is judged by itself, so that the second target of a move cannot slip past a rule. Nobody knows
 * whether `order/ABC` is `order/abc`, so a rule that denies or asks counts if it matches either way.
 */
function matchRules(rules: readonly Rule[], action: Action, cases: readonly JudgedCase[]): Match[][] {
  // A rule that does not read the target says the same of each, and a hundred passes would use up the budget.
  const forEveryTarget = new Map<Rule, Match[]>();
  return cases.map(({ target, situation, isLinked }) => {
    const scope = variablesFor(action, situation, { target });
    let loose: Scope | undefined;
    function match(rule: Rule): Match[] {
      try {
        if (conditionOf(rule.when).test(scope)) return [{ rule }];
        if (rule.then === 'allow') return [];
        loose ??= looseVariablesFor(action, situation, { target });
        return expressionOf(rule.when).test(loose) ? [{ rule, isLoose: true }] : [];
      } catch (error) {
        return [{ rule, fault: policyError(`rule ${rule.name}`, error) }];
      }
    }
    return rules.flatMap((rule) => {
      if (cases.length === 1 || isLinked || readsTarget(action, rule)) return match(rule);
      const found = forEveryTarget.get(rule) ?? match(rule);
      forEveryTarget.set(rule, found);
      return found;
    });
  });
}

function weigh(
  matchesByTarget: readonly Match[][],
  situation: Judged,
  { document, hash: configurationHash }: Configuration,
  action: Action,
): Verdict {
  // A rule that matches only another spelling may add a requirement, but must not replace the default rule with a
  // milder one.
  const matches = matchesByTarget.flatMap((found): Match[] =>
    found.some(({ isLoose }) => !isLoose) ? found : [...found, { rule: DEFAULT_RULE }],
  );
  const matched = [...new Set(matches.map(({ rule }) => rule))];
  const deny = (rule: Rule, denial: Denial): Verdict => ({
    decision: 'deny',
    configurationHash,
    rules: [rule.name],
    denial,
  });

  const broken = matches.find(({ fault }) => fault);
  if (broken?.fault) return deny(broken.rule, broken.fault);
  const denying = matched.find(({ then }) => then === 'deny');
  if (denying) {
    return deny(denying, {
      code: 'policy_denied',
      message: denying.message ?? `The rule ${denying.name} forbids this.`,
    });
  }
  const asking = matched.filter(({ then }) => then === 'ask');
  const ruleBehind = ({ rule }: Requirement): Rule =>
    rulesAndBudgetsOf(document).find(({ name }) => name === rule) ?? {
      ...DEFAULT_RULE,
      name: rule,
    };
  const { overBudget = [] } = situation;
  const unanswerable = [...asking, ...overBudget.map(ruleBehind)].find(
    ({ by }) => by && !situation.agent.onBehalfOf && !situation.agent.owner,
  );
  if (unanswerable) {
    const cause = 'The rule asks the requester, but the agent has no owner and its token acts for nobody.';
    return deny(unanswerable, policyError(`rule ${unanswerable.name}`, cause));
  }
  const asked = asking.map((rule) => ({ ...requirementOf(rule), ...standingOfferOf(rule, action) }));
  const kept = keptRequirementsBeside(asked, situation);
  const added = distinctRequirements([...kept, ...overBudget]);
  const requirements = [...asked, ...added];
  // A rule that gives no deadline of its own does not shorten another's.
  const deciding = requirements.length > 0 ? [...asking, ...added.map(ruleBehind)] : matched;
  const stated = deciding.flatMap(({ expires }) => expires ?? []);
  return {
    decision: requirements.length > 0 ? 'ask' : 'allow',
    configurationHash,
    rules: deciding.map(({ name }) => name),
    requirements,
    expiresInMs: Math.min(...(stated.length > 0 ? stated : [DEFAULT_EXPIRY]).map(parseDurationMs)),
  };
}

/** Notes the limits that would have asked about a call, had they been used up. An undo is counted by none. */
function withinBudgets(verdict: Verdict, document: Document, { name }: Action, { undoes }: Judged): Verdict {
  const budgets = undoes ? [] : budgetsOn(document, name).map(requirementOfBudget);
  return verdict.decision === 'deny' || budgets.length === 0
    ? verdict
    : { ...verdict, withinBudgets: budgets };
}

/** For each possible situation, the rules that match each of its targets. */
type Matches = readonly (readonly Match[][])[];

/** What any of the possible situations would ask is asked. */
function weighAll(
  matches: Matches,
  situation: Judged,
  configuration: Configuration,
  action: Action,
): Verdict {
  const weighSome = (some: readonly Match[][]) =>
    weigh(some.map(withExceptions), situation, configuration, action);
  const verdict = weighSome(matches.flat());
  if (verdict.decision !== 'deny' || matches.length === 1) return verdict;
  const denials = matches.map(weighSome).map((one) => (one.decision === 'deny' ? one.denial : undefined));
  return { ...verdict, denial: denialAcross(denials) ?? verdict.denial };
}

function judgeWithShadows(configuration: Configuration, action: Action, situation: Judged): Verdict {
  const { policy } = configuration.document;
  const possible = possibleSituations(situation).map((one) => judgedCasesOf(action, one));
  const matchAll = (rules: readonly Rule[]) =>
    possible.map((cases) => withinBudget(() => matchRules(rules, action, cases)));
  const enforced = matchAll(policy.filter(({ shadow }) => !shadow));
  const verdict = withinBudgets(
    weighAll(enforced, situation, configuration, action),
    configuration.document,
    action,
    situation,
  );
  // Shadow rules have a budget of their own, so that a costly one cannot change the verdict.
  const shadowRules = policy.filter(({ shadow }) => shadow);
  if (shadowRules.length === 0) return verdict;
  const matches = matchAll(shadowRules).map((byTarget, place) =>
    byTarget.map((found, index) => [...(enforced[place]?.[index] ?? []), ...found]),
  );
  const counted = matches.flat().flatMap(withExceptions);
  const shadowed = new Set(counted.flatMap(({ rule }) => (rule.shadow ? [rule.name] : [])));
  if (shadowed.size === 0) return verdict;
  return {
    ...verdict,
    shadow: { rules: [...shadowed], decision: weighAll(matches, situation, configuration, action).decision },
  };
}

/**
 * Allow, ask or deny. Every matching rule counts, and one that throws denies. So does one that reaches `now` or
 * `earlier`, unless the situation has its `moment`.
 */
export function judge(configuration: Configuration, action: Action, situation: Judged): Verdict {
  const verdict = judgeWithShadows(configuration, action, situation);
  if (!situation.moment || !readsMoment(configuration, action)) return verdict;
  const moment = recordOfMoment(situation.moment);
  return verdict.decision === 'deny'
    ? { ...verdict, denial: { moment, ...verdict.denial } }
    : { moment, ...verdict };
}
