import type { Rule } from '@countersign/config';

interface Found {
  readonly rule: Rule;
  readonly fault?: unknown;
  readonly isLoose?: boolean;
}

/**
 * Applies `instead_of` to the rules that match one target. A rule with that key counts only where a rule that it names
 * plainly matches, so it can neither displace the default rule nor deny another action's calls by throwing.
 */
export function withExceptions<Match extends Found>(matches: readonly Match[]): Match[] {
  const isReplacedBy = ({ rule, fault, isLoose }: Match, exception: Rule) =>
    !fault && !isLoose && exception.instead_of?.includes(rule.name) === true;
  const counting = matches.filter(
    ({ rule }) => !rule.instead_of || matches.some((other) => isReplacedBy(other, rule)),
  );
  const exceptions = counting.filter(({ rule, fault }) => rule.instead_of && !fault);
  return counting.filter((match) => !exceptions.some(({ rule }) => isReplacedBy(match, rule)));
}
