import { TOPICS } from '@countersign/bus';
import { CHECKPOINTS, NewerReleaseError, unreadableEvent } from '@countersign/core';
import { signCheckpoint } from '@countersign/log';
import { newLog } from '@countersign/log/fixture';
import { expect, onTestFinished, test, vi } from 'vitest';
import { projectorOn, record } from './projector.fixture.ts';
import { markOfPublished } from './published.ts';
import { startRelay } from './relay.ts';
import { findLastCounted } from './upkeep/last-counted.ts';

async function relayOn(log) {
  const projector = projectorOn(log);
  const relay = await startRelay(projector);
  onTestFinished(relay.stop);
  return { ...projector, ...relay, types: () => projector.published.map(({ event }) => event.type) };
}

/** The relay verifies nothing, so these need no signatures. */
const pad = (log, count) =>
  log.store.append(
    Array.from({ length: count }, (_, revision) => ({
      event: { ...unreadableEvent('probes', revision), type: 'StoreProbed' },
    })),
  );

test('the relay neither publishes an event from a newer release nor moves past it', async () => {
  const log = newLog();
  const { types, logger, cursors } = await relayOn(log);
  const position = await log.probe();
  await expect.poll(types).toHaveLength(1);

  await log.append('approval', { stream: 'plans', type: 'PlanApproved' });
  await log.probe();
  await expect.poll(() => logger.error.mock.calls[0]?.[0].err).toBeInstanceOf(NewerReleaseError);
  expect([types(), cursors.get('relay')]).toEqual([['StoreProbed'], position]);
});

test('the relay goes past a record that is no event, and does not publish it', async () => {
  const log = newLog();
  const { types, logger } = await relayOn(log);
  await log.store.append([{ event: { stream: 'junk', revision: 0 } }]);
  await log.probe();
  await expect.poll(types).toEqual(['StoreProbed']);
  expect(logger.error).not.toHaveBeenCalled();
});

test('a relay without a cursor goes on where the latest checkpoint says that another had got to', async () => {
  const log = newLog();
  await record(log, 'a', ['ProposalMade', 'ApprovalRequested', 'ProposalExpired']);
  const first = await relayOn(log);
  await expect.poll(first.types).toHaveLength(3);
  await first.stop();
  await record(log, 'b', ['ProposalMade']);
  await signCheckpoint(first, undefined, undefined, await markOfPublished(first));
  expect(await markOfPublished(projectorOn(log)), 'a new projector keeps the mark').toMatchObject({
    revision: 1,
  });
  await expect
    .poll((await relayOn(log)).types)
    .toEqual(['ProposalExpired', 'ProposalMade', 'CheckpointSigned']);
});

test('on a log that was never published, new events go first, and history wakes only what is open', async () => {
  const log = newLog();
  await record(log, 'a', ['ProposalMade', 'ProposalDenied']);
  await record(log, 'b', ['ProposalMade']);
  await pad(log, 600);
  const { published, openWork, cursors } = await relayOn(log);
  const ofOperations = () =>
    published.flatMap(({ topic, event }) =>
      event.stream === 'probes' ? [] : [[event.stream.at(-1), topic]],
    );
  await record(log, 'c', ['ProposalMade']);
  await expect.poll(ofOperations).toEqual([['c', TOPICS.proposals]]);

  await openWork.complete();
  const head = await log.store.head();
  await expect.poll(() => cursors.get('relay')).toBe(head);
  const whole = (await log.store.readAll(undefined, 1000)).map(({ event }) => event);
  expect(published.slice(-whole.length).map(({ event }) => event)).toEqual(whole);
  expect(ofOperations().slice(1, 4)).toEqual([
    ['a', TOPICS.events],
    ['a', TOPICS.outcomes],
    ['b', TOPICS.proposals],
  ]);
  await record(log, 'd', ['ProposalMade']);
  await expect.poll(() => ofOperations().at(-1)).toEqual(['d', TOPICS.proposals]);
});

test('a new projector continues the checkpoints without reading the log from its start', async () => {
  const log = newLog();
  const [before] = [await log.probe(), await log.probe()];
  await signCheckpoint(log.as('projector'), undefined);
  await log.probe();
  const [projector, readAll] = [log.as('projector'), vi.spyOn(log.store, 'readAll')];
  await signCheckpoint(projector, await findLastCounted(projector.reader, new AbortController().signal));
  expect(readAll.mock.calls.map(([after]) => after)).toEqual([before]);
  expect(await projector.reader.load(CHECKPOINTS)).toMatchObject({ count: 4 });
});
