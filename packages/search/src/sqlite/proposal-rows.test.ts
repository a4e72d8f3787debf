import Database from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { MAX_SEARCH_LENGTH } from '../words.ts';
import { firstMatches, queryNames } from './proposal-query.ts';
import { SEARCH_SCHEMA } from './schema.ts';

const FINANCE = { role: 'finance', quorum: 2, byRequester: false };
const RELEASE = { role: 'release', quorum: 1, byRequester: false };
const REQUESTER = { role: null, quorum: 1, byRequester: true };

const FACTS = {
  agent: 'bot',
  action: 'refund',
  effect: 'irreversible',
  configurationHash: 'c',
  tokenIds: [],
};
const reviewed = (review, more = {}) => ({
  details: {
    review: { args: {}, agent: { owner: null, onBehalfOf: null }, editors: [], ...review },
    ...more,
  },
});
const waiting = (id, requirement, onBehalfOf, more = {}) => ({
  ...{
    id,
    status: 'pending',
    proposedAtMs: 1,
    updatedAtMs: 1,
    requirements: [requirement].flat(),
    votes: [],
  },
  facts: FACTS,
  ...reviewed({ summary: `Pay Zoë ${id}`, targets: [`order/${id}`], agent: { owner: null, onBehalfOf } }),
  ...more,
});
const votedBy = (...names) => ({
  votes: names.map((name) => ({ voter: { name, tokenId: `token of ${name}`, handoffId: null } })),
});

function viewsOf(...proposals) {
  const db = SEARCH_SCHEMA.prepare(new Database(':memory:').exec(SEARCH_SCHEMA.reset));
  const { write } = db;
  write(proposals, 0);
  const find = (filter) => firstMatches(db, { ...filter, limit: 10 }).map(({ id }) => id);
  return { db, write, find: (filter) => find(filter).toSorted() };
}

const asking = (name, roles, { revoked = [], removed = [] } = {}) => ({
  asking: {
    ...{ name, roles, tokens: { revoked: new Set(revoked.map((voter) => `token of ${voter}`)) } },
    rolesOf: (voter) => (removed.includes(voter.name) ? undefined : ['finance']),
  },
});

test('a person is asked by role unless they have an interest or have voted, and as the requester by name', () => {
  const voted = votedBy('kim');
  const { find } = viewsOf(
    ...[waiting('a', FINANCE, 'lee'), waiting('b', FINANCE, 'KIM'), waiting('c', FINANCE, 'lee', voted)],
    ...[waiting('d', REQUESTER, 'kim'), waiting('e', REQUESTER, 'lee')],
    waiting('f', [REQUESTER, RELEASE], 'kim', voted),
  );
  expect(find(asking('kim', ['finance']))).toEqual(['a', 'd']);
  expect(find(asking('lee', []))).toEqual(['e']);
  expect(find(asking('kim', ['finance'], { revoked: ['kim'] }))).toEqual(['a', 'c', 'd', 'f']);
});

test('nobody is asked for a rule that is met, until a vote for it stops counting', () => {
  const { find } = viewsOf(waiting('a', [FINANCE, RELEASE], 'lee', votedBy('ann', 'bob')));
  expect(find(asking('cy', ['finance']))).toEqual([]);
  expect(find(asking('cy', ['release']))).toEqual(['a']);
  expect(find(asking('cy', ['finance'], { revoked: ['bob'] }))).toEqual(['a']);
  expect(find(asking('cy', ['finance'], { removed: ['bob'] }))).toEqual(['a']);
});

test('private text is found until it is erased, and public words afterwards too', () => {
  const { db, find, write } = viewsOf(waiting('a', FINANCE, 'lee'), waiting('b', FINANCE, 'max'));
  const ended = waiting('a', FINANCE, 'lee', { status: 'executed', explanation: { reference: 'RE_7' } });
  ended.details.review.editors = ['eddie'];
  const secret = [
    ...[{ text: 'ZOË A' }, { text: 're_7' }, { text: 'lee' }, { person: 'eddie' }],
    ...[{ target: 'order/a' }, { inTarget: 'a' }],
  ];
  write([ended], 1);
  expect(secret.map(find)).toEqual(secret.map(() => ['a']));
  write([{ ...ended, details: undefined, explanation: undefined, erased: 'all' }], 2);
  write([ended], 1);
  expect(secret.flatMap(find)).toEqual([]);
  expect([{ target: '**' }, { text: 'refund' }].map(find)).toEqual([['b'], ['a', 'b']]);
  const [row] = db.prepare("SELECT * FROM proposals WHERE id = 'a'").all();
  expect(JSON.stringify(row)).not.toMatch(/zoe|lee|eddie|order/i);
});

describe('what an auditor types', () => {
  const IDS = {
    paid: '0123456789abcdef01001abc-1',
    revised: '0123456789abcdef01001abc-12',
    invalid: 'bbbbbbbbbbbbbbbbbbbbbbbb-1',
    rejected: 'cccccccccccccccccccccccc-1',
  };
  const ended = (name, status, more) => waiting(IDS[name], FINANCE, null, { status, ...more });
  const { db, find } = viewsOf(
    ended('paid', 'executed', {
      ...reviewed({ summary: 'Pay Zoë $30.00 for 東京タワー', targets: ['order/1172'] }),
      ...votedBy("ann.o'neil@example.com"),
      approval: { by: { kind: 'people', names: ["ann.o'neil@example.com"] }, timeMs: 1 },
      endedByName: 'oncall',
      explanation: { reference: 're_3f1001ab9' },
    }),
    ended('revised', 'expired', reviewed({ summary: 'Pay INV4410', targets: ['order/11720'] })),
    ended('invalid', 'denied', {
      ...reviewed({ args: { note: 'x'.repeat(5000), order: { id: 1001 } } }, { action: 'repay' }),
      facts: { ...FACTS, agent: 'retired-bot', action: null },
    }),
    ended('rejected', 'rejected', {
      ...reviewed({ summary: 'Tell bob about 1172', targets: ['ticket/7'] }),
      ...votedBy('bob'),
      endedByName: 'bobby',
    }),
  );

  test.each([
    [{ text: 'refund 1172' }, 'paid rejected'],
    [{ text: '#1172  REF order' }, 'paid'],
    [{ text: 'order/1172' }, 'paid'],
    [{ text: '117' }, ''],
    [{ text: '4410' }, 'revised'],
    [{ text: 'inv-4410' }, 'revised'],
    [{ text: 'zoe $30' }, 'paid'],
    [{ text: '京タ' }, 'paid'],
    [{ text: 're_3f1001ab9' }, 'paid'],
    [{ text: '1001' }, 'invalid'],
    [{ text: 'repay retired-bot' }, 'invalid'],
    [{ text: IDS.paid }, 'paid'],
    [{ text: `https://example.com/inbox/proposals/${IDS.revised}` }, 'revised'],
    [{ text: '01234567' }, 'paid revised'],
    [{ text: "O'Neil oncall" }, 'paid'],
    [{ text: '?!' }, ''],
    [{ inTarget: '1172' }, 'paid'],
    [{ inTarget: 'Order' }, 'paid revised'],
    [{ target: '1172' }, ''],
    [{ person: "Ann.O'Neil" }, 'paid'],
    [{ person: 'oncall' }, 'paid'],
    [{ person: 'bob' }, 'rejected'],
    [{ person: 'bobby' }, 'rejected'],
    [{ person: 'bo' }, ''],
    [{ person: 'zoe' }, ''],
  ])('%j finds: %s', (filter, names) => {
    const found = find(filter);
    expect(
      Object.keys(IDS)
        .filter((name) => found.includes(IDS[name]))
        .join(' '),
    ).toBe(names);
  });

  test('the longest search of different words is still one statement', () => {
    const words = Array.from({ length: MAX_SEARCH_LENGTH / 2 }, (_, index) =>
      String.fromCodePoint(0x4e00 + index),
    );
    expect(find({ text: words.join(' ') })).toEqual([]);
  });

  test('the names of agents and actions come from the proposals', () => {
    expect(queryNames(db)).toEqual([
      { agent: 'bot', action: 'refund' },
      { agent: 'retired-bot', action: null },
    ]);
  });
});
