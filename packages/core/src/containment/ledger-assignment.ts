import { sameJson } from '../json.ts';

/** A limit, as far as it can be recognised after an edit. */
export interface LimitTerms {
  readonly name: string;
  readonly actions: readonly string[];
  readonly per: string;
  /** The expressions in `per`, without the text around them. */
  readonly groupsBy: readonly string[];
  /** What `sum` reads. Null for a limit that counts proposals. */
  readonly sums: readonly string[] | null;
  readonly max: number;
  readonly window: string;
}

/** The ledgers of one limit, one for each group, under whatever names the limit has had. */
export interface LedgerBook {
  /** The limit's first name, unless another book has that. */
  readonly id: string;
  /** The template that names the groups. It stays while `per` is only reworded. */
  readonly groupTemplate: string;
  readonly terms: LimitTerms;
  /** A removed limit keeps its book, in case it comes back. */
  readonly isInUse: boolean;
}

const isWithin = (part: readonly string[], whole: readonly string[]) =>
  part.every((item) => whole.includes(item));

function mayContinue(
  limit: LimitTerms,
  earlier: LimitTerms,
  isDefined: (action: string) => boolean,
): boolean {
  const [sums, summed] = [limit.sums, earlier.sums];
  // A count and a sum are in different units.
  if ((sums === null) !== (summed === null)) return false;
  if (limit.name === earlier.name) return true;
  const addsTheSame = !sums || !summed || isWithin(sums, summed) || isWithin(summed, sums);
  // Actions that are gone may have been renamed along with their limit.
  const mayBeRenamed = !earlier.actions.some(isDefined) && sameJson(limit.groupsBy, earlier.groupsBy);
  return addsTheSame && (mayBeRenamed || limit.actions.some((action) => earlier.actions.includes(action)));
}

/** Each sign outweighs all that follow it. */
function likenessOf(limit: LimitTerms, { terms, isInUse }: LedgerBook): number {
  const same = (...keys: (keyof LimitTerms)[]) => keys.every((key) => sameJson(limit[key], terms[key]));
  const signs = [
    isInUse && same('actions', 'groupsBy', 'sums', 'max', 'window'),
    isInUse && same('name'),
    same('groupsBy'),
    isInUse,
    ...(['name', 'sums', 'actions', 'window', 'max'] as const).map((key) => same(key)),
  ];
  return signs.reduce((score, sign) => 2 * score + Number(sign), 0);
}

/** Gives each limit the book that is most like it, or a new one. Doing so twice changes nothing. */
export function assignBooks(
  books: readonly LedgerBook[],
  limits: readonly LimitTerms[],
  isDefined: (action: string) => boolean,
): LedgerBook[] {
  const candidates = limits
    .flatMap((limit) => books.map((book) => ({ limit, book })))
    .filter(({ limit, book }) => mayContinue(limit, book.terms, isDefined))
    .map((pair) => ({ likeness: likenessOf(pair.limit, pair.book), ...pair }))
    .sort((left, right) => right.likeness - left.likeness);
  const heirs = new Map<LedgerBook, LimitTerms>();
  const without = new Set(limits);
  for (const { limit, book } of candidates) {
    if (!heirs.has(book) && without.delete(limit)) heirs.set(book, limit);
  }
  const continued = books.map((book): LedgerBook => {
    const terms = heirs.get(book);
    if (!terms) return { ...book, isInUse: false };
    const groupTemplate = sameJson(terms.groupsBy, book.terms.groupsBy) ? book.groupTemplate : terms.per;
    return { id: book.id, groupTemplate, terms, isInUse: true };
  });
  const opened = [...without].map((terms): LedgerBook => {
    const isTaken = books.some(({ id }) => id === terms.name);
    const id = isTaken ? `${terms.name}#${books.length}` : terms.name;
    return { id, groupTemplate: terms.per, terms, isInUse: true };
  });
  return [...continued, ...opened];
}
