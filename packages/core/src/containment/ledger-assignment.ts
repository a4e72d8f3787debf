import { parseDurationMs } from '../values/duration.ts';
import { sameJson } from '../values/json.ts';

/** The parts of a limit's definition by which it is recognised after an edit. */
export interface LimitTerms {
  readonly name: string;
  readonly actions: readonly string[];
  readonly per: string;
  /** The expressions in `per`, without the text around them. Null if only the limit's ledgers are known. */
  readonly groupsBy: readonly string[] | null;
  /** The expressions in `sum`. */
  readonly sum: readonly string[];
  /** What `sum` reads. Null for a limit that counts proposals. */
  readonly sums: readonly string[] | null;
  readonly max: number;
  readonly window: string;
}

/** A set of ledgers, one for each group. */
interface LedgerSet {
  /** The name that the limit had when the set was opened, with a number added if another set has that name. */
  readonly id: string;
  /**
   * The template that names the groups. It is kept when `per` is only reworded, so that the groups keep their
   * ledgers.
   */
  readonly groupTemplate: string;
}

/** The ledgers that one limit writes, under whatever names the limit has had. */
export interface LedgerBook extends LedgerSet {
  readonly terms: LimitTerms;
  /** Older ledgers whose spending also counts. No limit writes to them any more, so several limits can share them. */
  readonly inherited: readonly LedgerSet[];
  /** A removed limit keeps its book, in case it comes back. */
  readonly isInUse: boolean;
}

type IsDefined = (action: string) => boolean;

export const ledgerSetsOf = ({ id, groupTemplate, inherited }: LedgerBook): LedgerSet[] => [
  { id, groupTemplate },
  ...inherited,
];

/** Whether spending that was counted under the `earlier` terms may also be spending that `limit` is meant to cap. */
function mayContinue(limit: LimitTerms, earlier: LimitTerms, isDefined: IsDefined): boolean {
  const [sums, summed] = [limit.sums, earlier.sums];
  const isGuess = earlier.groupsBy === null;
  // A count and a sum are in different units. But what looks like a count may be a sum of ones.
  if (sums === null ? summed !== null : summed === null && !isGuess) return false;
  if (limit.name === earlier.name) return true;
  const addsTheSame = !sums?.length || !summed?.length || sums.some((input) => summed.includes(input));
  // An action that is gone may have been renamed along with its limit.
  const mayBeRenamed =
    !earlier.actions.every(isDefined) && (isGuess || sameJson(limit.groupsBy, earlier.groupsBy));
  return addsTheSame && (mayBeRenamed || limit.actions.some((action) => earlier.actions.includes(action)));
}

/** Scores how much a book resembles a limit. Each sign in the list outweighs all the later ones together. */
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

/** Pairs each limit with the book that is most like it. No book is given to two limits. */
function matchBooks(books: readonly LedgerBook[], limits: readonly LimitTerms[], isDefined: IsDefined) {
  const candidates = limits
    .flatMap((limit) => books.map((book) => ({ limit, book })))
    .filter(({ limit, book }) => mayContinue(limit, book.terms, isDefined))
    .map((pair) => ({ likeness: likenessOf(pair.limit, pair.book), ...pair }))
    .sort((left, right) => right.likeness - left.likeness);
  const matches = new Map<LimitTerms, LedgerBook>();
  const free = new Set(books);
  for (const { limit, book } of candidates) {
    if (!matches.has(limit) && free.delete(book)) matches.set(limit, book);
  }
  return matches;
}

/** The limit's actions whose spending its own book may lack. */
function actionsMissedBy(own: LedgerBook | undefined, limit: LimitTerms): readonly string[] {
  const countsAlike =
    own?.isInUse &&
    (['groupsBy', 'sum'] as const).every((key) => sameJson(limit[key], own.terms[key])) &&
    parseDurationMs(limit.window) <= parseDurationMs(own.terms.window);
  return countsAlike ? limit.actions.filter((action) => !own.terms.actions.includes(action)) : limit.actions;
}

function ledgerSetsFor(limit: LimitTerms, book: LedgerBook): LedgerSet[] {
  const sets = ledgerSetsOf(book);
  return sameJson(limit.groupsBy, book.terms.groupsBy)
    ? sets
    : sets.map(({ id }) => ({ id, groupTemplate: limit.per }));
}

const distinct = (sets: readonly LedgerSet[]) =>
  sets.filter((set, at) => sets.findIndex((other) => sameJson(other, set)) === at);

/**
 * Gives each limit the book that is most like it, or a new one. If that book may lack some of the limit's spending,
 * the limit also inherits the ledgers of every book that may hold the rest. Running this on its own result changes
 * nothing.
 */
export function assignBooks(
  books: readonly LedgerBook[],
  limits: readonly LimitTerms[],
  isDefined: IsDefined,
): LedgerBook[] {
  const matches = matchBooks(books, limits, isDefined);
  const heirs = limits.map((terms) => {
    const own = matches.get(terms);
    const missed = { ...terms, actions: actionsMissedBy(own, terms) };
    const donors = books.filter(
      (book) => book !== own && missed.actions.length > 0 && mayContinue(missed, book.terms, isDefined),
    );
    return { terms, own, donors };
  });
  const takenIds = new Set(books.flatMap(ledgerSetsOf).map(({ id }) => id));
  function openLedgers({ name, per }: LimitTerms): LedgerSet {
    let id = name;
    for (let count = 1; takenIds.has(id); count++) id = `${name}#${count}`;
    takenIds.add(id);
    return { id, groupTemplate: per };
  }
  function bookOf(terms: LimitTerms, own: LedgerBook | undefined, donors: readonly LedgerBook[]) {
    const sets = [own ?? [], donors].flat().flatMap((book) => ledgerSetsFor(terms, book));
    // Once another limit inherits these ledgers, this limit starts new ones. Otherwise the other would count later
    // writes twice.
    const isShared = heirs.some((heir) => own && heir.donors.includes(own));
    const written = (own && !isShared ? sets.shift() : undefined) ?? openLedgers(terms);
    return { ...written, terms, inherited: distinct(sets) };
  }
  const continued = books.map((book): LedgerBook => {
    const heir = heirs.find(({ own }) => own === book);
    return { ...bookOf(heir?.terms ?? book.terms, book, heir?.donors ?? []), isInUse: heir !== undefined };
  });
  const opened = heirs
    .filter(({ own }) => !own)
    .map(({ terms, donors }): LedgerBook => ({ ...bookOf(terms, undefined, donors), isInUse: true }));
  return [...continued, ...opened];
}
