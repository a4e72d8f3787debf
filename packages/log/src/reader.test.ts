import { IntegrityError, NewerReleaseError, overflowStream } from '@countersign/core';
import { describe, expect, test } from 'vitest';
import { newLog } from './log.fixture.ts';

const QUEUE = overflowStream('0'.repeat(24));
const KNOWN = { stream: QUEUE.name, type: 'WriteQueued', data: { queuedId: 'a' } };
const UNKNOWN = { ...KNOWN, type: 'WritePromoted' };

const followLog = async ({ store }, reader) => reader.requireUnderstood(await store.readAll(undefined, 100));

describe.each([
  ['a validly signed event of an unknown type', UNKNOWN],
  ['an event of a higher format', { ...KNOWN, edit: { format: 2 } }],
])('%s', (_, event) => {
  test('is from a newer release, for a reader of its stream and for one of the whole log', async () => {
    const log = newLog();
    await log.append('executor', event);
    for (const meet of [(reader) => reader.load(QUEUE), (reader) => followLog(log, reader)]) {
      const { reader } = log.as('executor');
      await expect(meet(reader)).rejects.toThrow(NewerReleaseError);
      expect(reader.newerRelease.message).toContain(`Event 0 of stream ${QUEUE.name}`);
    }
  });
});

test.each([
  ['an unknown type under a bad signature', 'executor', { ...UNKNOWN, edit: { timeMs: 1 } }],
  ['a known type in the wrong stream', 'approval', { ...KNOWN, type: 'StopSet' }],
])('%s is tampering', async (_, signer, event) => {
  const log = newLog();
  await log.append(signer, event);
  const { reader } = log.as('executor');
  await expect(reader.load(QUEUE)).rejects.toThrow(IntegrityError);
  await followLog(log, reader);
  expect(reader.newerRelease).toBeUndefined();
});

test('a void event of an unknown type is passed over', async () => {
  const log = newLog();
  await log.append('executor', KNOWN);
  await log.retire('policy');
  await log.append('policy', UNKNOWN);
  const { reader, journal } = log.as('executor');
  await followLog(log, reader);
  await journal.record(QUEUE, () => [{ type: 'WriteQueued', data: { queuedId: 'b' } }]);
  expect(await log.as('executor').reader.load(QUEUE)).toEqual(['a', 'b']);
  expect(reader.newerRelease).toBeUndefined();
});

test('a void event of a higher format cannot be chained, and is still not called tampering', async () => {
  const log = newLog();
  await log.retire('policy');
  await log.append('policy', { ...KNOWN, edit: { format: 2 } });
  await expect(log.as('executor').reader.load(QUEUE)).rejects.toThrow(NewerReleaseError);
});
