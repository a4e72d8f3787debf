import { ok } from '@countersign/core';
import { expect, test } from 'vitest';
import { startWithinTask } from './moment.ts';

const OPENED = { opened: { restoreCount: 0 }, startedIds: ['other'] };

/** The types of the events that go with the start, or why there is no start. The task's list ends at revision 1. */
async function startAfter(moment, state = OPENED) {
  const executor = {
    logId: 'log',
    reader: { locate: (stream) => stream },
    watcher: { load: async () => state, fold: async () => ({ state, head: { revision: 1 } }) },
    journal: { turns: { take: (_, work) => work() } },
  };
  const proposal = { id: 'own', status: 'approved', facts: { tokenIds: ['handoff_0123456789ab'] } };
  const started = await startWithinTask({ executor, proposal }, { moment }, async (listing) =>
    ok(listing.flatMap(({ drafts }) => drafts.map(({ type }) => type))),
  );
  return started.ok ? started.value : started.reason.code;
}

test('a write that was judged on `earlier` starts only if its task has started nothing since', async () => {
  expect(await startAfter({ taskRevision: 1 })).toEqual(['TaskWriteStarted']);
  expect(await startAfter({ taskRevision: 0 })).toBe('overtaken');
});

test('any other write is listed wherever the list ends, and not at all in a task that keeps none', async () => {
  expect(await startAfter(undefined)).toEqual(['TaskWriteStarted']);
  expect(await startAfter(undefined, { startedIds: [] })).toEqual([]);
});
