import { NewerReleaseError } from '@countersign/core';
import { newLog } from '@countersign/log/fixture';
import { expect, onTestFinished, test } from 'vitest';
import { startRelay } from './relay.ts';

test('the relay neither publishes an event from a newer release nor moves past it', async () => {
  const log = newLog();
  const [projector, published, saved] = [log.as('projector'), [], new Map()];
  const relay = await startRelay({
    ...projector,
    busIsDurable: true,
    bus: { publish: async (messages) => void published.push(...messages.map(({ event }) => event.type)) },
    cursors: { get: (name) => saved.get(name), save: (name, position) => saved.set(name, position) },
  });
  onTestFinished(relay.stop);
  const position = await log.probe();
  await expect.poll(() => published).toHaveLength(1);

  await log.append('approval', { stream: 'plans', type: 'PlanApproved' });
  await log.probe();
  await expect.poll(() => projector.logger.error.mock.calls[0]?.[0].err).toBeInstanceOf(NewerReleaseError);
  expect([published, saved.get('relay')]).toEqual([['StoreProbed'], position]);
});
