import { expressionOf, lookUp, type Action, type Configuration } from '@countersign/config';
import type { LimitTerms } from '@countersign/core';
import { expressionsIn, type Expression } from '@countersign/expressions';

/** What a template reads, such as `args.cents` or `target`, directly or through the action's `let`. */
export function inputsOf(action: Action, template: string): string[] {
  const follow = (expressions: readonly Expression[]): string[] =>
    expressions
      .flatMap(({ references }) => references)
      .flatMap((reference) => {
        const value = lookUp(action.let, reference[0] ?? '');
        if (value === undefined) return reference.join('.');
        return follow(typeof value === 'string' ? [expressionOf(value)] : expressionsIn(value));
      });
  return [...new Set(follow(expressionsIn(template)))];
}

const sortedDistinct = (items: readonly string[]) => [...new Set(items)].sort();

/** Removes the white space outside quotes, so that reformatting an expression does not count as an edit. */
const withoutSpaces = ({ source }: Expression) =>
  source.replace(/("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|\s+/g, '$1');

/** What each limit is known by when the configuration is edited. */
export const limitTermsOf = ({ document, actions }: Configuration): LimitTerms[] =>
  document.limits.map(({ name, actions: names, per = '', sum, max, window }) => ({
    name,
    actions: sortedDistinct(names),
    per,
    groupsBy: sortedDistinct(expressionsIn(per).map(withoutSpaces)),
    sum: expressionsIn(sum ?? null).map(withoutSpaces),
    sums:
      sum === undefined
        ? null
        : sortedDistinct(names.flatMap((each) => inputsOf(actions.get(each) as Action, sum))),
    max,
    window,
  }));
