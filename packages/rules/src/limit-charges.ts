import { judgedCasesOf, namingPathsOf, variablesFor } from '@countersign/config';
import type { Action, JudgedCase, Limit, Situation } from '@countersign/config';
import { foldName } from '@countersign/core';
import { createRenderer, ExpressionError, type Renderer } from '@countersign/expressions';
import { inputsOf } from './limit-terms.ts';

/** What one proposal takes from one group of a limit. */
export interface Charge {
  readonly amount: number;
  /** The group's name under `per`, or under an earlier wording of it. */
  readonly groupUnder: (template: string) => string;
}

function amountOf({ sum }: Limit, render: Renderer): number {
  const amount = sum === undefined ? 1 : render.value(sum);
  if (typeof amount !== 'number' || amount < 0)
    throw new ExpressionError('`sum` must give a number, 0 or more.');
  return amount;
}

/** The arguments that a template reads and that a target is made of. */
function namingInputsOf(action: Action, template: string): string[] {
  const naming = namingPathsOf(action).map((fields) => `${['args', ...fields].join('.')}.`);
  return inputsOf(action, template).filter((input) =>
    naming.some((path) => path.startsWith(`${input}.`) || `${input}.`.startsWith(path)),
  );
}

/**
 * Throws if `per` cannot be worked out from the real names behind symlinks. Otherwise each new link would get a
 * budget of its own.
 */
function requireRealGroups(
  { per = '' }: Limit,
  action: Action,
  sent: Situation,
  linked: readonly JudgedCase[],
) {
  if (linked.length === 0) return;
  const inputCount = namingInputsOf(action, per).length;
  const lacksArguments = linked.some(({ situation }) => situation.args === sent.args);
  // Each case has the real arguments of one link only.
  const hasSeveralLinks = new Set(linked.map(({ target }) => target)).size > 1;
  if ((lacksArguments && inputCount > 0) || (hasSeveralLinks && inputCount > 1))
    throw new ExpressionError('`per` cannot be worked out for where a link leads. Group by `target`.');
}

/** A `sum` that uses `target` adds up over a group's targets. Any other counts once. */
export function chargesOf(limit: Limit, action: Action, situation: Situation): Charge[] {
  const addsUp = limit.sum !== undefined && inputsOf(action, limit.sum).includes('target');
  const charges = new Map<string, Charge>();
  const cases = judgedCasesOf(action, situation);
  requireRealGroups(
    limit,
    action,
    situation,
    cases.filter(({ isLinked }) => isLinked),
  );
  for (const { target, situation: judged, isLinked } of cases) {
    // Where a link leads is counted as if the proposal had named it outright.
    const named = isLinked ? { target, targets: [target] } : { target };
    const render = createRenderer(variablesFor(action, judged, named));
    // Another spelling of one name must not open another budget.
    const group = foldName(render.text(limit.per ?? ''));
    const [amount, before] = [amountOf(limit, render), charges.get(group)?.amount ?? 0];
    charges.set(group, {
      amount: addsUp ? before + amount : Math.max(before, amount),
      groupUnder: (template) => render.text(template),
    });
  }
  return [...charges.values()];
}
