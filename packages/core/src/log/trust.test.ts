import { describe, expect, test } from 'vitest';
import { isSessionHandedOut, isTokenHandedOut, matchesIssued } from '../authority/claims.ts';
import { signInStream } from '../authority/sign-ins.ts';
import { TOKENS } from '../authority/tokens.ts';
import { replacedKeyIds, retireKeys, withdrawKeys } from './key-rotation.ts';
import { TRUST } from './trust.ts';

const fold = ({ kind }, events, keyId = 'old') =>
  events.reduce(
    (state, event, revision) => kind.evolve(state, { keyId, revision, timeMs: 0, ...event }),
    kind.initial,
  );

const tokens = fold(
  TOKENS,
  [
    { tokenId: 'token_bot', name: 'bot', kind: 'agent', expiresAtMs: 500, tokenHash: 'of bot' },
    { tokenId: 'token_ann', name: 'ann', kind: 'person', expiresAtMs: null },
    { tokenId: 'key_bot', name: 'bot', kind: 'agent', expiresAtMs: null },
  ].map((data) => ({ type: 'TokenIssued', data })),
);
const bot = { kind: 'agent', name: 'bot', tokenIds: ['token_bot'], expiresAtMs: 500 };
const ann = { kind: 'person', name: 'ann', tokenIds: ['token_ann'], expiresAtMs: null, groups: [] };
const kafkaKey = { ...bot, tokenIds: ['key_bot'], expiresAtMs: null };
const handoff = { ...bot, kind: 'handoff', tokenIds: ['handoff_2', 'handoff_1', 'token_bot'] };
const requester = {
  ...handoff,
  kind: 'requester',
  name: 'r',
  handoffId: 'handoff_2',
  tokenIds: ['token_r', ...handoff.tokenIds],
};

describe('claims', () => {
  test.each([bot, ann, kafkaKey, handoff, requester])('count as the log issued them: $tokenIds', (claims) => {
    expect(matchesIssued(claims, tokens)).toBe(true);
  });

  test.each(
    Object.entries({
      'an unknown id': { ...ann, tokenIds: ['token_new'] },
      'another name': { ...ann, name: 'ops' },
      'another kind': { ...bot, kind: 'person' },
      'no expiry': { ...bot, expiresAtMs: null },
      'a group': { ...ann, groups: ['finance'] },
      'a parent added': { ...ann, tokenIds: ['token_ann', 'token_bot'] },
      'an unknown parent': { ...handoff, tokenIds: ['handoff_1', 'token_new'] },
      'no parent': { ...handoff, tokenIds: ['token_bot'] },
      'a person for a parent': { ...handoff, name: 'ann', tokenIds: ['handoff_1', 'token_ann'] },
      'a Kafka key for a parent': { ...handoff, tokenIds: ['handoff_1', 'key_bot'] },
      'the name of another agent than its parent': { ...handoff, name: 'rival' },
      'a longer life than its parent': { ...handoff, expiresAtMs: 501 },
      'the confirming of another handoff': { ...requester, handoffId: 'handoff_9' },
    }),
  )('do not count with %s', (_, claims) => expect(matchesIssued(claims, tokens)).toBe(false));
});

test('a token that is signed again from its public claims is not the one that was handed out', () => {
  const isHandedOut = (claims, keyId, hash) => isTokenHandedOut({ claims, keyId, hash }, tokens);
  expect([isHandedOut(bot, 'old', 'of bot'), isHandedOut(bot, 'old', 'of a copy')]).toEqual([true, false]);
  expect([isHandedOut(ann, 'old', 'any'), isHandedOut(ann, 'older', 'any')]).toEqual([true, false]);
  expect(isHandedOut(kafkaKey, 'old', 'any')).toBe(false);
});

test('a session outlives its key only if the log has its hash', () => {
  const signedIn = (data) => ({
    type: 'SignedIn',
    data: { name: 'ann', groups: ['a'], linkHash: null, ...data },
  });
  const signIns = fold(signInStream('log', 'ann'), [
    signedIn({ sessionId: 'session_new', tokenHash: 'right' }),
    signedIn({ sessionId: 'session_old' }),
  ]);
  const rotated = fold(TRUST, [{ type: 'KeysWithdrawn', data: { keyIds: ['old'] } }]);
  const counts = (id, trust, hash = 'right', groups = ['a']) =>
    isSessionHandedOut({ claims: { ...ann, groups, tokenIds: [id] }, keyId: 'old', hash }, signIns, trust);
  expect([counts('session_new', rotated), counts('session_new', rotated, 'wrong')]).toEqual([true, false]);
  expect([counts('session_old', TRUST.kind.initial), counts('session_old', rotated)]).toEqual([true, false]);
  expect(counts('session_old', TRUST.kind.initial, 'right', ['admins'])).toBe(false);
});

describe('keys', () => {
  const listed = [
    ['a1', 'admin'],
    ['p1', 'policy'],
    ['a2', 'admin'],
    ['a3', 'admin'],
  ];
  const keyring = { logId: 'log', keys: new Map(listed.map(([id, signer]) => [id, { signer }])) };

  test('those before a signer’s present one are replaced, and a rotation that was cut short replaces none', () => {
    expect(replacedKeyIds(keyring)).toEqual(['a1', 'a2']);
    expect(replacedKeyIds(keyring, { admin: 'a2' })).toEqual(['a1']);
    expect(replacedKeyIds(keyring, { admin: 'a1' })).toEqual([]);
  });

  test('one may retire itself, once, and then cannot retire another or declare a restore', () => {
    const events = [...withdrawKeys(TRUST.kind.initial, ['old']), ...retireKeys(TRUST.kind.initial, ['old'])];
    const trust = fold(TRUST, events);
    expect([...trust.retiredAt]).toEqual([['old', 1]]);
    expect([withdrawKeys(trust, ['old']), retireKeys(trust, ['old'])]).toEqual([[], []]);
    for (const late of [...withdrawKeys(trust, ['new']), { type: 'LogRestored', data: { restoreId: 'r' } }])
      expect(() => fold(TRUST, [...events, late])).toThrow('had been retired');
    expect(() => fold(TRUST, events.slice(1))).toThrow('after it was withdrawn');
  });
});
