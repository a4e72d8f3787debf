import { expect, test } from 'vitest';
import { earlierWriteOf, listedWritesOf, listWrite, MAX_TASK_WRITES, TASKS } from './task-writes.ts';

const OPENED = TASKS.evolve(TASKS.initial, { type: 'TaskOpened', data: { restoreCount: 1 } });

const afterStarts = (ids, task = OPENED) =>
  ids.reduce((before, id) => listWrite(before, id).reduce(TASKS.evolve, before), task);

const idsUpTo = (count) => Array.from({ length: count }, (_, index) => `write-${index}`);

test('a write that starts again is listed once, in its new place', () => {
  expect(listedWritesOf(afterStarts(['a', 'b', 'a']), 1).value).toEqual(['b', 'a']);
});

test('past its bound the list stops growing, and is never given in part', () => {
  expect(listedWritesOf(afterStarts(idsUpTo(MAX_TASK_WRITES)), 1).value).toHaveLength(MAX_TASK_WRITES);
  const long = afterStarts(idsUpTo(MAX_TASK_WRITES + 50));
  expect(long.startedIds).toHaveLength(MAX_TASK_WRITES + 1);
  expect(listedWritesOf(long, 1).reason.code).toBe('earlier_unknown');
});

test('a task that was not opened lists nothing, and one from before a restore is not believed', () => {
  expect(listWrite(TASKS.initial, 'a')).toEqual([]);
  expect(listedWritesOf(TASKS.initial, 0).reason.code).toBe('earlier_unknown');
  expect(listedWritesOf(afterStarts(['a']), 2).reason.detail).toContain('restored');
});

test('a listed write counts as its status says', () => {
  const countOf = (status) => {
    const write = earlierWriteOf({ status, facts: {} });
    return write && (write.doubt ?? 'done');
  };
  expect(['approved', 'executing', 'unknown', 'executed', 'failed', 'pending'].map(countOf)).toEqual([
    ...['running', 'running', 'unknown', 'done'],
    ...[undefined, undefined],
  ]);
});
