import type { LedgerBook, LimitTerms } from './ledger-assignment.ts';

/** What a log of the first release shows of one limit. It recorded no terms. */
export interface SeenLimit {
  readonly name: string;
  /** The actions whose spending may still count. */
  readonly actions: readonly string[];
  /** Those of them that it counted under the configuration that was active last. */
  readonly lastActions: readonly string[];
  readonly tookOnlyOnes: boolean;
}

/** Terms that any limit on the same actions may continue, and that none takes for all of its spending. */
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

/** A limit's name stands for its present terms, unless the log shows that the limits have been edited. */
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
