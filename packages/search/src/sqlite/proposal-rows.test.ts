import { expect, test } from 'vitest';
import Database from 'better-sqlite3';
import { SEARCH_SCHEMA } from './schema.ts';
import { queryProposals } from './proposal-query.ts';

const FINANCE = { role: 'finance', byRequester: false };
const REQUESTER = { role: null, byRequester: true };

const waiting = (id, requirement, onBehalfOf, more = {}) => ({
  ...{ id, status: 'pending', proposedAtMs: 1, updatedAtMs: 1, requirements: [requirement], votes: [] },
  facts: { agent: 'bot', action: 'refund', effect: 'irreversible', targetKeys: [], configurationHash: 'c' },
  details: {
    review: {
      summary: `Pay Zoë ${id}`,
      targets: [`order/${id}`],
      agent: { owner: null, onBehalfOf },
      editors: [],
    },
  },
  ...more,
});

function viewsOf(...proposals) {
  const db = SEARCH_SCHEMA.prepare(new Database(':memory:').exec(SEARCH_SCHEMA.reset));
  const { write } = db;
  write(proposals, 0);
  return { write, find: (filter) => queryProposals(db, { ...filter, limit: 10 }).ids.toSorted() };
}

test('a person is asked by role unless they have an interest or have voted, and as the requester by name', () => {
  const voted = { votes: [{ voter: { name: 'kim', tokenId: 'old' } }] };
  const { find } = viewsOf(
    ...[waiting('a', FINANCE, 'lee'), waiting('b', FINANCE, 'KIM'), waiting('c', FINANCE, 'lee', voted)],
    ...[
      waiting('d', REQUESTER, 'kim'),
      waiting('e', REQUESTER, 'lee'),
      waiting('f', REQUESTER, 'kim', voted),
    ],
  );
  const queueOf = (name, roles, ...revoked) =>
    find({ asking: { name, roles, tokens: { revoked: new Set(revoked) } } });
  expect(queueOf('kim', ['finance'])).toEqual(['a', 'd']);
  expect(queueOf('lee', [])).toEqual(['e']);
  expect(queueOf('kim', ['finance'], 'old'), 'a revoked vote is asked for again').toEqual([
    'a',
    'c',
    'd',
    'f',
  ]);
});

test('private text is found until it is erased, and public words afterwards too', () => {
  const { find, write } = viewsOf(waiting('a', FINANCE, 'lee'), waiting('b', FINANCE, 'lee'));
  const ended = waiting('a', FINANCE, 'lee', { status: 'executed', explanation: { reference: 'RE_7' } });
  const filters = [
    { text: 'ZOË A' },
    { text: 're_7' },
    { target: 'order/a' },
    { target: '**' },
    { text: 'refund' },
  ];
  write([ended], 1);
  expect(filters.map(find)).toEqual([['a'], ['a'], ['a'], ['a', 'b'], ['a', 'b']]);
  write([{ ...ended, details: undefined, explanation: undefined, erased: 'all' }], 2);
  write([ended], 1);
  expect(filters.map(find)).toEqual([[], [], [], ['b'], ['a', 'b']]);
});
