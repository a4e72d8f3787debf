import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assignBooks, ledgerSetsOf } from './ledger-assignment.ts';
import { booksOfSeenLimits } from './seen-limits.ts';

const limit = (name, more?) => ({
  ...{ name, actions: ['refund'], per: '{{ agent.name }}', groupsBy: ['agent.name'] },
  ...{ sum: ['args.cents'], sums: ['args.cents'], max: 100, window: '1h', ...more },
});
const [hourly, daily] = [limit('hourly'), limit('daily', { max: 900, window: '24h' })];

const assign = (books, limits) => assignBooks(books, limits, (action) => action !== 'old_name');

const idsOf = (book) => ledgerSetsOf(book).map(({ id }) => id);

/** For each limit of the last configuration, the earlier limits whose ledgers it counts, by their first names. */
function booksAfter(...configurations) {
  const spent = new Map();
  let books = [];
  for (const limits of configurations) {
    for (const { id, terms } of books.filter(({ isInUse }) => isInUse))
      spent.set(id, spent.get(id) ?? terms.name);
    books = assign(books, limits);
    expect(assign(books, limits)).toEqual(books);
  }
  return Object.fromEntries(
    books
      .filter(({ isInUse }) => isInUse)
      .map((book) => [
        book.terms.name,
        idsOf(book)
          .flatMap((id) => spent.get(id) ?? [])
          .sort()
          .join(),
      ]),
  );
}

test.each([
  {},
  { max: 5 },
  { window: '7d' },
  { actions: ['credit', 'refund'], sums: ['args.amount', 'args.cents'] },
  { max: 5, window: '7d', actions: ['credit', 'refund'], per: '{{ string(agent.name) }}', groupsBy: ['x'] },
])('a limit keeps its book when it is changed by %j, renamed or not', (change) => {
  expect(booksAfter([hourly], [limit('hourly', change)])).toEqual({ hourly: 'hourly' });
  expect(booksAfter([hourly], [limit('new', change)], [limit('newer')])).toEqual({ newer: 'hourly' });
});

test('two limits on one action each keep their own, even if they swap names or places', () => {
  const renamed = [limit('b', { max: 800, window: '24h' }), limit('a', { max: 50 })];
  expect(booksAfter([hourly, daily], renamed)).toEqual({ a: 'hourly', b: 'daily' });
  const swapped = [
    { ...hourly, name: 'daily' },
    { ...daily, name: 'hourly' },
  ];
  expect(booksAfter([hourly, daily], swapped)).toEqual({ daily: 'hourly', hourly: 'daily' });
});

test('a new limit takes nothing from one that is still there, even if it takes its name', () => {
  expect(booksAfter([hourly], [daily, hourly])).toEqual({ hourly: 'hourly', daily: 'hourly' });
  const reused = [
    { ...daily, name: 'hourly' },
    { ...hourly, name: 'short' },
  ];
  expect(booksAfter([hourly], reused)).toEqual({ short: 'hourly', hourly: 'hourly' });
});

test('a limit that was removed finds its book again', () => {
  expect(booksAfter([hourly, daily], [hourly], [], [limit('again', { window: '24h' })])).toEqual({
    again: 'daily,hourly',
  });
});

test('a limit on something else starts from zero', () => {
  expect(booksAfter([hourly], [limit('hourly', { sums: null })])).toEqual({ hourly: '' });
  expect(booksAfter([hourly], [limit('items', { sums: ['args.items'] })])).toEqual({ items: '' });
  expect(booksAfter([hourly], [limit('credits', { actions: ['credit'] })])).toEqual({ credits: '' });
});

test('a limit that is renamed together with its only action keeps its book', () => {
  expect(booksAfter([limit('old', { actions: ['old_name'] })], [limit('new')])).toEqual({ new: 'old' });
});

const [refunds, credits] = [limit('refunds'), limit('credits', { actions: ['credit'] })];
const both = limit('both', { actions: ['credit', 'refund'] });

test('each part of a split limit counts what the whole had spent', () => {
  expect(booksAfter([both], [refunds, credits])).toEqual({ refunds: 'both', credits: 'both' });
  expect(booksAfter([both], [both, credits], [refunds, credits]).credits).toBe('both,credits');
  const old = limit('old', { actions: ['old_name', 'refund'] });
  expect(booksAfter([old], [refunds, credits])).toEqual({ refunds: 'old', credits: 'old' });
});

test('a merged limit counts what each part had spent', () => {
  expect(booksAfter([refunds, credits], [both])).toEqual({ both: 'credits,refunds' });
  expect(booksAfter([hourly, daily], [{ ...daily, name: 'hourly', max: 5 }]).hourly).toContain('daily');
  const [euros, dollars] = ['euros', 'dollars'].map((name) => limit(name, { sum: [`in ${name}`] }));
  expect(booksAfter([euros, dollars], [limit('euros')])).toEqual({ euros: 'dollars,euros' });
});

test('a limit inherits nothing that its own ledgers hold already', () => {
  expect(booksAfter([hourly, daily], [daily])).toEqual({ daily: 'daily' });
  const widened = [hourly, daily].map((each) => ({ ...each, actions: both.actions }));
  expect(booksAfter([hourly, daily], widened)).toEqual({ hourly: 'hourly', daily: 'daily' });
});

test('an inherited ledger is looked up by the wording that named it', () => {
  const worded = { ...credits, per: 'by {{ agent.name }}' };
  const [merged] = [[refunds, worded], [both]].reduce(assign, []).filter(({ isInUse }) => isInUse);
  expect(ledgerSetsOf(merged)).toContainEqual({ id: 'credits', groupTemplate: worded.per });
});

test('while an action stays limited, no edits lose its spending, and no limit reads what another still writes', () => {
  const actions = ['a', 'b', 'c'];
  const terms = fc.record({ actions: fc.subarray(actions, { minLength: 1 }), max: fc.nat(1) });
  const configuration = fc
    .dictionary(fc.constantFrom('w', 'x', 'y', 'z'), terms)
    .map((limits) => Object.entries(limits).map(([name, more]) => limit(name, more)));
  fc.assert(
    fc.property(fc.array(configuration, { maxLength: 6 }), (configurations) => {
      let books = [];
      let spendings = [];
      for (const limits of configurations) {
        books = assign(books, limits);
        const inherited = books.flatMap((book) => idsOf(book).slice(1));
        expect(books.filter(({ id }) => inherited.includes(id))).toEqual([]);
        const on = (action) =>
          books.filter(({ isInUse, terms }) => isInUse && terms.actions.includes(action));
        spendings = spendings.filter(({ action }) => on(action).length > 0);
        for (const { action, ids } of spendings)
          for (const book of on(action)) expect(idsOf(book).some((id) => ids.includes(id))).toBe(true);
        spendings.push(...actions.map((action) => ({ action, ids: on(action).map(({ id }) => id) })));
        spendings = spendings.filter(({ ids }) => ids.length > 0);
      }
    }),
  );
});

test('ledgers of the first release go to the limits of their name, or else to all on their actions', () => {
  const after = (seen, limits) => {
    const usual = { actions: ['refund'], lastActions: ['refund'], tookOnlyOnes: false };
    const known = booksOfSeenLimits(
      seen.map((each) => ({ ...usual, ...each })),
      limits,
    );
    const books = assign(known, limits).filter(({ isInUse }) => isInUse);
    const isOld = (id) => seen.some(({ name }) => name === id);
    return Object.fromEntries(books.map((book) => [book.terms.name, idsOf(book).filter(isOld).join()]));
  };
  const calls = limit('calls', { sum: [], sums: null });
  expect(
    after([{ name: 'hourly' }, { name: 'daily' }, { name: 'gone', lastActions: [] }], [hourly, daily]),
  ).toEqual({
    hourly: 'hourly',
    daily: 'daily',
  });
  expect(after([{ name: 'hourly' }, { name: 'daily' }], [{ ...daily, name: 'hourly' }])).toEqual({
    hourly: 'hourly,daily',
  });
  expect(after([{ name: 'old' }], [hourly, daily, credits, calls])).toEqual({
    ...{ hourly: 'old', daily: 'old' },
    ...{ credits: '', calls: '' },
  });
  expect(after([{ name: 'old', tookOnlyOnes: true }], [hourly, calls])).toEqual({
    hourly: 'old',
    calls: 'old',
  });
  expect(after([{ name: 'old', actions: ['old_name'] }], [hourly])).toEqual({ hourly: 'old' });
});
