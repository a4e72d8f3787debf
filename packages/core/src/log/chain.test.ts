import { expect, test } from 'vitest';
import { CHAIN_START, chainEndBefore, extendChain } from './chain.ts';

const link = (revision, changes?, isVoid = false) => ({
  event: {
    stream: 'stops',
    revision,
    previousHash: revision ? `h${revision - 1}` : null,
    data: {},
    ...changes,
  },
  hash: `h${revision}`,
  isVoid,
});
const voided = (revision, changes?) => link(revision, changes, true);
const afterVoid = (revision, followsVoid) => link(revision, { data: { followsVoid } });

const follow = (links, from = CHAIN_START) =>
  links.reduce((end, next) => (end.ok ? extendChain('stops', end.value, next) : end), {
    ok: true,
    value: from,
  });

test.each([
  ['events in their order', [link(0), link(1), link(2)]],
  ['void events, and one that says how many it follows', [voided(0), voided(1), afterVoid(2, 2)]],
  ['an ordinary event after those', [voided(0), afterVoid(1, 1), link(2)]],
])('a chain takes %s', (_, links) => {
  expect(follow(links).value).toEqual({ last: { revision: 2, hash: 'h2' }, voidCount: 0 });
});

test.each([
  ['an event of another stream', [link(0, { stream: 'tokens' })], 'another stream'],
  ['a missing beginning', [link(1)], 'revision 0 should stand here'],
  ['a gap', [link(0), link(2)], 'revision 1 should stand here'],
  ['a repeat', [link(0), link(0)], 'revision 1 should stand here'],
  ['an event that follows another', [link(0), link(1, { previousHash: 'x' })], 'does not follow'],
  ['a void event that follows another', [link(0), voided(1, { previousHash: 'x' })], 'does not follow'],
  ['an event that was made void by moving it', [voided(0), link(1)], 'retirement'],
  ['a void event that was made to count by moving it', [link(0), afterVoid(1, 1)], 'retirement'],
])('a chain refuses %s', (_, links, reason) => {
  expect(follow(links)).toEqual({ ok: false, reason: expect.stringContaining(reason) });
});

test('a reader that begins in the middle takes the void events before on trust, and checks later ones', () => {
  const start = chainEndBefore(voided(5).event);
  expect(follow([voided(5), afterVoid(6, 3)], start).ok).toBe(true);
  expect(follow([voided(5), afterVoid(6, 3), voided(7), link(8)], start).ok).toBe(false);
});
