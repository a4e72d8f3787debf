import { expect, test } from 'vitest';
import { NO_EFFECT_STATUSES, STATUSES } from '../operation/proposal.ts';
import { REDACTED } from '../operation/review.ts';
import { undoabilityOf } from './undoability.ts';

const WRITE = {
  status: 'executed',
  facts: { action: 'add_note' },
  details: { review: { recovery: { undoAction: 'set_note' } } },
  explanation: { undoArgs: { note: 'old' } },
  execution: { claim: 'c' },
};
const actions = new Set(['add_note', 'set_note']);
const given = (changes?, facts?) => undoabilityOf({ write: { ...WRITE, ...changes }, actions, ...facts });
const refused = (code, words = '') =>
  expect.objectContaining({
    state: 'none',
    refusal: { code, message: expect.stringContaining(words) },
  });

test('an executed write can be undone, with the arguments that its executor worked out', () => {
  expect(given({}, { argsFromRecord: { note: 'other' } })).toMatchObject({
    state: 'available',
    action: 'set_note',
    args: { note: 'old' },
  });
});

test('a write in any other status cannot', () => {
  for (const status of STATUSES.filter((status) => status !== 'executed'))
    expect(given({ status })).toEqual(refused('not_undoable', `is ${status}`));
});

test('an irreversible write cannot, and the refusal says how to recover', () => {
  const details = { review: { recovery: { instructions: 'Call the bank.' } } };
  expect(given({ details })).toEqual(refused('not_undoable', 'To recover: Call the bank.'));
});

test.for([...actions])('a write cannot once the action %s has been removed', (removed) => {
  const left = new Set([...actions].filter((name) => name !== removed));
  expect(given({}, { actions: left })).toEqual(refused('not_undoable', `${removed}, which is no longer`));
});

test('an erased write cannot', () => {
  expect(given({ details: undefined })).toEqual(refused('erased'));
});

test('a write that an operator confirmed can, if the record gives the arguments', () => {
  const confirmed = { explanation: {} };
  expect(given(confirmed, { argsFromRecord: { note: 'shown' } })).toMatchObject({ args: { note: 'shown' } });
  expect(given(confirmed)).toEqual(refused('not_undoable', 'could not be recorded'));
});

test('arguments in which the first release blanked out a secret are never sent', () => {
  const explanation = { undoArgs: { note: `key ${REDACTED}` } };
  expect(given({ explanation, execution: {} })).toEqual(refused('not_undoable', 'could not be recorded'));
  expect(given({ explanation }).state).toBe('available');
});

test.each([
  ['pending', 'proposed'],
  ['unknown', 'proposed'],
  ['executed', 'done'],
])('an undo that is %s stands in the way of a second', (status, state) => {
  expect(given({}, { latestUndo: { status } })).toEqual({ state, undo: { status } });
});

test('an undo that had no effect does not', () => {
  for (const status of NO_EFFECT_STATUSES)
    expect(given({}, { latestUndo: { status } }).state).toBe('available');
});
