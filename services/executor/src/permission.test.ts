import { setImmediate } from 'node:timers/promises';
import { STOPS, TOKENS } from '@countersign/core';
import { expect, test } from 'vitest';
import { reasonToHoldBack } from './permission.ts';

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
