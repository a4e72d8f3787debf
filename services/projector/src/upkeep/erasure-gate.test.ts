import { InputError, StoreUnavailableError } from '@countersign/core';
import { requireRightToErase } from '@countersign/erasure';
import { expect, test, vi } from 'vitest';
import { ErasureGate } from './erasure-gate.ts';

function newGate() {
  const state = { nowMs: 1_000_000, failure: undefined, erasures: 0 };
  const ask = vi.fn(async () => {
    if (state.failure) throw state.failure;
  });
  const [reader, logger] = [{ store: { requireRightToErase: ask } }, { error: vi.fn(), info: vi.fn() }];
  const gate = new ErasureGate({ reader, logger, world: { nowMs: () => state.nowMs } });
  const erase = () => requireRightToErase(reader).then(() => void state.erasures++);
  async function runFor(minutes) {
    for (let tick = 0; tick < minutes * 12; tick++, state.nowMs += 5000)
      await Promise.all([gate.run(erase), gate.run(async () => {})]);
  }
  return { state, ask, logger, gate, erase, runFor };
}

test('a missing right is reported once an hour, and erasing resumes within a minute of getting it', async () => {
  const { state, ask, logger, runFor } = newGate();
  state.failure = new InputError('No right to delete.');
  await runFor(59);
  expect(logger.error.mock.calls).toEqual([[{}, expect.stringContaining('No right to delete.')]]);
  expect(ask.mock.calls.length).toBeLessThanOrEqual(2 * 59);
  await runFor(2);
  expect([logger.error.mock.calls.length, state.erasures]).toEqual([2, 0]);

  state.failure = undefined;
  await runFor(1);
  expect(state.erasures).toBeGreaterThan(0);
  expect(logger.info).toHaveBeenCalledOnce();

  state.failure = new InputError('Taken away again.');
  await runFor(1);
  expect(logger.error).toHaveBeenCalledTimes(3);
});

test('a right that was confirmed is not asked for again while nothing is due', async () => {
  const { ask, gate } = newGate();
  for (let tick = 0; tick < 3; tick++) await gate.run(() => gate.confirmRight());
  expect(ask).toHaveBeenCalledOnce();
});

test('an outage is not taken for a missing right', async () => {
  const { state, gate, erase } = newGate();
  state.failure = new StoreUnavailableError('Down.');
  await expect(gate.run(erase)).rejects.toThrow('Down.');
  state.failure = undefined;
  await gate.run(erase);
  expect(state.erasures).toBe(1);
});
