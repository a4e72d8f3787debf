import { Names } from '@countersign/core';
import { expect, test } from 'vitest';
import { takeTargets } from './holds.ts';

const id = `${'a'.repeat(24)}-1`;

/** The job is as a slow executor loaded it, while the log has moved on to `status`. */
async function appendedWhen(status) {
  const appended = [];
  const executor = {
    names: new Names('log', 'secret', false),
    reader: { load: async () => [{ id, status }] },
    journal: { change: async (_stream, decide) => appended.push(...(await decide([]))) },
  };
  const review = { targets: ['order/1'], conditional: true };
  await takeTargets({ executor, proposal: { id, status: 'approved' }, review });
  return appended;
}

test('a write that another executor has ended takes no place in the order of its target', async () => {
  expect(await appendedWhen('approved')).toMatchObject([{ type: 'TargetTaken' }]);
  expect(await appendedWhen('executed')).toEqual([]);
});
