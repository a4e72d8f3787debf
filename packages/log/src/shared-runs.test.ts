import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { shareRuns } from './shared-runs.ts';

test.each([
  ['at once', undefined, 3],
  ['after gathering', nextTurn, 2],
])('when runs begin %s, each caller waits for one that began after its call', async (_, gather, runCount) => {
  const runs = [];
  let callCount = 0;
  const check = shareRuns(async () => {
    const callsBefore = callCount;
    await nextTurn();
    await nextTurn();
    runs.push(callsBefore);
  }, gather);
  const call = async (number = ++callCount) => {
    await check();
    expect(runs.at(-1)).toBeGreaterThanOrEqual(number);
  };
  const early = [call(), call(), call()];
  for (let turn = 0; turn < 2; turn++) await nextTurn();
  await Promise.all([...early, call(), call()]);
  expect(runs).toHaveLength(runCount);
});
