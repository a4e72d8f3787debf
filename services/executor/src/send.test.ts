import { nextMove } from '@countersign/core';
import { expect, test, vi } from 'vitest';
import { send } from './send.ts';

test('a write whose lease ran out before it was sent is not sent, and keeps its approval for another try', async () => {
  const [nowMs, apply] = [16_000, vi.fn()];
  const proposal = {
    ...{ status: 'executing', facts: { effect: 'irreversible', tokenIds: [] }, votes: [] },
    ...{
      proposedAtMs: 0,
      expiresAtMs: 600_000,
      execution: { attempt: 1, noEffectAttempts: 0, leaseUntilMs: 15_000 },
    },
  };
  const watcher = { load: async ({ kind }) => kind.initial };
  const sent = await send(
    {
      executor: { watcher, world: { nowMs: () => nowMs }, unsent: new Set() },
      connections: { credentialOf: () => ({}), connectorOf: async () => ({ apply }) },
      action: { effect: 'irreversible' },
      proposal,
    },
    { request: {} },
  );
  expect(apply).not.toHaveBeenCalled();
  expect(nextMove({ proposal, nowMs }, sent.update)).toMatchObject({
    type: 'record',
    command: { type: 'DeferExecution', cause: { code: 'executor_delayed' }, retryAtMs: 16_500 },
  });
});
