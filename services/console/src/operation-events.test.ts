import { randomUUID } from 'node:crypto';
import { hashPayload, IntegrityError } from '@countersign/core';
import { expect, test } from 'vitest';
import { verifiedEventsOf } from './operation-events.ts';

/** A reader of an operation whose events have these texts as payloads. `reads` lists the revisions that it has read. */
function readerOf(texts, last = []) {
  const events = texts.map((value, revision) => ({
    ...{ type: 'ProposalMade', revision, timeMs: 0 },
    payloadHash: hashPayload({ salt: randomUUID(), value }),
  }));
  const reads = [];
  return {
    reads,
    keyring: { keys: new Map() },
    history: async () => [...events, ...last].map((event) => ({ event })),
    async cited({ name }, { revision }) {
      reads.push(revision);
      if (texts[revision] === 'altered') throw new IntegrityError(name, revision, 'altered');
      return { payload: texts[revision] };
    },
  };
}

async function payloadsFrom(items) {
  const payloads = [];
  for await (const { payload } of items) payloads.push(payload);
  return payloads;
}

const LARGE = 'x'.repeat(300_000);

test('large payloads are not kept, and are read again only as they are sent', async () => {
  const reader = readerOf(['small', LARGE, LARGE]);
  const items = await verifiedEventsOf(reader, 'a');
  expect(reader.reads.splice(0)).toEqual([0, 1, 2]);
  expect(await payloadsFrom(items)).toEqual(['small', LARGE, LARGE]);
  expect(reader.reads).toEqual([1, 2]);
});

test('an altered payload fails the request before any event is sent', async () => {
  await expect(verifiedEventsOf(readerOf([LARGE, 'altered']), 'a')).rejects.toThrow(IntegrityError);
});

test('a payload whose erasure is recorded is not sent', async () => {
  const erasure = {
    type: 'PayloadsErased',
    revision: 1,
    timeMs: 0,
    payloadHash: null,
    data: { erased: 'all' },
  };
  const items = await verifiedEventsOf(readerOf(['private'], [erasure]), 'a');
  expect(await payloadsFrom(items)).toEqual([undefined, undefined]);
});
