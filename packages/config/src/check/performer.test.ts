import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { loadConfiguration } from '../load.ts';
import { leaseMsOf } from '../schema/action.ts';

const folder = mkdtempSync(join(tmpdir(), 'countersign-config-'));
afterAll(() => rmSync(folder, { recursive: true }));

async function load(changes) {
  const run = {
    performed_by: 'agent',
    effect: 'irreversible',
    target: 'job',
    recovery: { instructions: 'Look.' },
  };
  const document = {
    version: 1,
    agents: { bot: { actions: ['run'], targets: ['job'] } },
    people: { ann: { roles: ['approver'] } },
    actions: { run: { ...run, ...changes } },
  };
  writeFileSync(join(folder, 'rules.yaml'), JSON.stringify(document));
  return (await loadConfiguration(join(folder, 'rules.yaml'))).actions.get('run');
}

test('an action that its agent performs needs no connection, and another lease voids no approval', async () => {
  const [usual, longer] = [await load({}), await load({ lease: '2h' })];
  expect([usual, longer].map(leaseMsOf)).toEqual([600_000, 7_200_000]);
  expect(longer.definitionHash).toBe(usual.definitionHash);
});

test.each([
  [{ apply: { post: '/x' } }, /Countersign sends nothing/],
  [{ fold: ['comand'], summary: 'Run', args: { type: 'object', properties: { command: {} } } }, /comand/],
  [{ fold: [] }, /nothing to read/],
  [{ manual: true }, /either a person or the agent/],
  [{ result: '{{ result.id }}' }, /the agent chooses what it reports/],
  [{ settles_within: '1m' }, /how late an agent may act/],
  [{ lease: '25h' }, /must be from 1s to 24h/],
  [{ observe: { job: { get: '/job' } } }, /needs a `connection`/],
  [{ effect: 'reversible', undo: { action: 'run' } }, /no agent would be there/],
  [{ performed_by: undefined, manual: true }, /connection: is missing/],
  [{ performed_by: undefined, lease: '1m' }, /means nothing without `performed_by: agent`/],
])('%j is refused', async (changes, reason) => {
  await expect(load(changes)).rejects.toThrow(reason);
});
