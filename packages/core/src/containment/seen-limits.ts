import type { LedgerBook, LimitTerms } from './ledger-assignment.ts';

/** What a log of the first release shows of one limit. It recorded no terms. */
export interface SeenLimit {
  readonly name: string;
  /** The actions whose spending may still count. */
  readonly actions: readonly string[];
  /** The ones among `actions` that the limit counted under the configuration that was active last. */
  readonly lastActions: readonly string[];
  readonly tookOnlyOnes: boolean;
}

/**
 * Cautious terms for a limit whose definition is unknown. Any limit on the same actions inherits its spending, and
 * none assumes that it holds all of its own.
 */
const guessTerms = ({ name, actions, tookOnlyOnes }: SeenLimit): LimitTerms => ({
  name,
  actions,
  per: '',
  groupsBy: null,
  sum: [],
  sums: tookOnlyOnes ? null : [],
  max: 0,
  window: '1ms',
});

/**
 * Makes books for the first release's limits. A limit is assumed to have had the terms that its name has today,
 * unless the log shows that the limits have been edited since.
 */
export function booksOfSeenLimits(seen: readonly SeenLimit[], limits: readonly LimitTerms[]): LedgerBook[] {
  const named = (name: string) => limits.find((limit) => limit.name === name);
  const isEdited = seen.some(({ name, lastActions }) =>
    lastActions.some((action) => !named(name)?.actions.includes(action)),
  );
  return seen.map((limit) => {
    const present = isEdited ? undefined : named(limit.name);
    const terms = present ? { ...present, actions: limit.actions } : guessTerms(limit);
    return { id: limit.name, groupTemplate: terms.per, terms, inherited: [], isInUse: true };
  });
}
