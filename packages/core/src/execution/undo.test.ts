import { expect, test } from 'vitest';
import { reasonNotToUndo } from './undo.ts';

const noted = (note) => ({ order: { note, state: 'paid' } });

function judge({
  before = noted('old'),
  left,
  result,
  request,
  now,
  later = [],
  args = { id: '1', note: 'new' },
  undoArgs = { id: '1', note: 'old' },
}) {
  const original = {
    facts: { action: 'set_note' },
    details: { review: { args, request, observed: before, recovery: { undoAction: 'set_note' } } },
    explanation: { left, result },
  };
  return reasonNotToUndo(original, undoArgs, { observed: now, later })?.code ?? 'allowed';
}

const write = (id, action, more = {}) => ({
  id,
  status: 'executed',
  facts: { action, undoes: null, ...more },
});
const sending = (review, left?) => ({ ...write('b', 'other'), details: { review }, explanation: { left } });
const removal = { request: { method: 'DELETE' }, observed: { tags: ['a', 'b'] } };
const asLeft = { left: noted('new'), now: noted('new') };
const readBackAs = (note) => ({ left: noted(note), now: noted(note) });
const deletion = { args: { id: '1' }, request: { method: 'DELETE' } };
const blind = { before: {}, left: {}, now: {} };

test.each([
  ['the state is as the write left it', asLeft, 'allowed'],
  ['someone has changed it', { left: noted('new'), now: noted('theirs') }, 'target_changed'],
  ['someone wrote between the write and its read-back', readBackAs('theirs'), 'target_changed'],
  ['someone deleted it in between', { left: { order: null }, now: { order: null } }, 'target_changed'],
  ['someone refilled a deletion in between', { ...deletion, ...readBackAs('theirs') }, 'target_changed'],
  ['a deletion has left an empty field', { ...deletion, ...readBackAs('') }, 'allowed'],
  ['the target has tidied the value', readBackAs(' New.'), 'allowed'],
  ['the target has padded a number', { args: { id: '1', note: 5 }, ...readBackAs('5.00') }, 'allowed'],
  [
    'the target rewrote the value, and replied so',
    { ...readBackAs('<p>new</p>'), result: noted('<p>new</p>') },
    'allowed',
  ],
  ['the value is too large to record', readBackAs({ sha256: '00', bytes: 1e6 }), 'allowed'],
  ['it cannot be read', { left: noted('new') }, 'observation_failed'],
  ['the target lagged, and shows the write now', { left: noted('old'), now: noted('new') }, 'allowed'],
  ['the write was confirmed late, and the state shows it', { now: noted('new') }, 'allowed'],
  ['the write was confirmed late, and was overwritten', { now: noted('theirs') }, 'target_changed'],
  [
    'the value was there before, in another field',
    { args: { id: '1', note: 'paid' }, now: noted('theirs') },
    'target_changed',
  ],
  ['a late deletion is still in force', { args: { id: '1' }, now: { order: null } }, 'allowed'],
  ['a late deletion has been refilled', { args: { id: '1' }, now: noted('theirs') }, 'target_changed'],
  ['a later write has left the same value', { ...asLeft, later: [write('b', 'set_note')] }, 'target_changed'],
  [
    'another action has written elsewhere on the target',
    { ...asLeft, later: [write('b', 'refund')] },
    'allowed',
  ],
  [
    'another action has sent other fields',
    { ...asLeft, later: [sending({ args: { id: '1', cents: 5 } })] },
    'allowed',
  ],
  [
    'another action has sent the same field, and reads lag',
    { ...asLeft, later: [sending({ request: { body: { order: { note: 'later' } } } })] },
    'target_changed',
  ],
  [
    'a later deletion has not shown yet',
    { ...asLeft, later: [sending(removal, removal.observed)] },
    'target_changed',
  ],
  [
    'a later deletion has removed something else',
    { ...asLeft, later: [sending(removal, { tags: ['a'] })] },
    'allowed',
  ],
  [
    'a later write may yet arrive',
    { ...asLeft, later: [{ ...write('b', 'refund'), status: 'unknown' }] },
    'target_changed',
  ],
  [
    'nothing is observed, and any action has written since',
    { ...blind, later: [write('b', 'refund')] },
    'target_changed',
  ],
  [
    'the later write was undone',
    { ...blind, later: [write('b', 'tag'), write('u', 'tag', { undoes: 'b' })] },
    'allowed',
  ],
  [
    'that undo was undone',
    {
      ...blind,
      later: [write('b', 'tag'), write('u', 'tag', { undoes: 'b' }), write('v', 'tag', { undoes: 'u' })],
    },
    'target_changed',
  ],
])('an undo when %s', (_, world, expected) => {
  expect(judge(world)).toBe(expected);
});
