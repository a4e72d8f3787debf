import { expect, test } from 'vitest';
import { assignBooks } from './ledger-assignment.ts';

const limit = (name, more?) => ({
  ...{ name, actions: ['refund'], per: '{{ agent.name }}', groupsBy: ['agent.name'] },
  ...{ sums: ['args.cents'], max: 100, window: '1h', ...more },
});
const [hourly, daily] = [limit('hourly'), limit('daily', { max: 900, window: '24h' })];

const assign = (books, limits) => assignBooks(books, limits, (action) => action !== 'old_name');

/** The book of each limit, after each configuration in turn. */
function booksAfter(...configurations) {
  const books = configurations.reduce(assign, []);
  expect(assign(books, configurations.at(-1))).toEqual(books);
  expect(new Set(books.map(({ id }) => id)).size).toBe(books.length);
  return Object.fromEntries(books.filter(({ isInUse }) => isInUse).map(({ id, terms }) => [terms.name, id]));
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
  expect(booksAfter([hourly], [daily, hourly])).toEqual({ hourly: 'hourly', daily: 'daily' });
  const reused = [
    { ...daily, name: 'hourly' },
    { ...hourly, name: 'short' },
  ];
  expect(booksAfter([hourly], reused)).toEqual({ short: 'hourly', hourly: 'hourly#1' });
});

test('a limit that was removed finds its book again', () => {
  expect(booksAfter([hourly, daily], [hourly], [], [limit('again', { window: '24h' })])).toEqual({
    again: 'daily',
  });
});

test('a limit on something else starts from zero', () => {
  expect(booksAfter([hourly], [limit('hourly', { sums: null })])).toEqual({ hourly: 'hourly#1' });
  expect(booksAfter([hourly], [limit('items', { sums: ['args.items'] })])).toEqual({ items: 'items' });
  expect(booksAfter([hourly], [limit('credits', { actions: ['credit'] })])).toEqual({ credits: 'credits' });
});

test('a limit that is renamed together with its only action keeps its book', () => {
  expect(booksAfter([limit('old', { actions: ['old_name'] })], [limit('new')])).toEqual({ new: 'old' });
});
