import { setImmediate } from 'node:timers/promises';
import { STOPS, TOKENS } from '@countersign/core';
import { newLog } from '@countersign/log/fixture';
import { expect, test } from 'vitest';
import { findStop, reasonToHoldBack } from './permission.ts';

test.each([
  ['stops', STOPS],
  ['tokens', TOKENS],
])('a deadline that passes while the %s are read holds the write back', async (_, slowStream) => {
  const lastBarAfter = (delayMs) => {
    let nowMs = 0;
    async function load(stream) {
      if (stream === slowStream) await setImmediate().then(() => (nowMs += delayMs));
      return stream.kind.initial;
    }
    return reasonToHoldBack({
      executor: { watcher: { load }, world: { nowMs: () => nowMs } },
      proposal: { facts: { tokenIds: [] }, votes: [], expiresAtMs: 1000 },
      action: { effect: 'irreversible' },
    });
  };
  expect(await lastBarAfter(999)).toBeUndefined();
  expect(await lastBarAfter(1000)).toMatchObject({ status: 'expired' });
});

test('a stop bars an older approval, however many stops were lifted after it', async () => {
  const log = newLog();
  const events = Array.from({ length: 210 }, (_, at) => [
    { type: 'StopSet', data: { stopId: `s${at}`, scope: { action: `a${at}` }, by: 'ops' } },
    { type: 'StopLifted', data: { stopId: `s${at}`, by: 'ops' } },
  ]);
  await log.as('approval').journal.record(STOPS, () => events.flat());
  const executor = { watcher: log.as('executor').reader };
  const barring = async (revision) =>
    (await findStop(executor, { action: 'a0', handoffs: [], targets: [] }, revision))?.stopId;
  expect([await barring(0), await barring(1)]).toEqual(['s0', undefined]);
});
