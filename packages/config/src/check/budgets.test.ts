import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { loadConfiguration } from '../load.ts';

const folder = mkdtempSync(join(tmpdir(), 'countersign-config-'));
afterAll(() => rmSync(folder, { recursive: true }));

function load(limit, owner?) {
  const run = {
    performed_by: 'agent',
    effect: 'irreversible',
    target: 'job',
    recovery: { instructions: 'Look.' },
  };
  const document = {
    version: 1,
    agents: { bot: { actions: ['run'], targets: ['job'], owner } },
    people: { ann: { roles: ['approver'] }, fay: { roles: ['finance', 'operator'] } },
    actions: { run },
    policy: [{ name: 'jobs', then: 'allow' }],
    limits: [{ name: 'daily', actions: ['run'], max: 3, window: '24h', ...limit }],
  };
  writeFileSync(join(folder, 'rules.yaml'), JSON.stringify(document));
  return loadConfiguration(join(folder, 'rules.yaml'));
}

const warningsOf = async (limit, owner?) =>
  (await load({ then: 'ask', ...limit }, owner)).warnings.join('\n');

test.each([
  [{ role: 'finance' }, 'does not apply to `then: deny`'],
  [{ then: 'ask', role: 'finanse' }, 'nobody has the role "finanse"'],
  [{ then: 'ask', name: 'jobs' }, 'is also the name of a rule'],
  [{ then: 'ask', by: 'requester', quorum: 2 }, 'there is one requester'],
])('the limit %j is refused', async (limit, message) => {
  await expect(load(limit)).rejects.toThrow(message);
});

test('a limit that denies may share its name with a rule, and gains no key that would change the hash', async () => {
  const { document } = await load({ name: 'jobs' });
  expect(Object.keys(document.limits[0])).toEqual(['name', 'actions', 'max', 'window']);
});

test('a limit whose votes nobody could give is warned of', async () => {
  expect(await warningsOf({ role: 'finance' })).toBe('');
  expect(await warningsOf({ role: 'finance', quorum: 2 })).toContain('too few people have the role finance');
  expect(await warningsOf({ role: 'finance' }, 'fay')).toContain(
    'passes the limit daily can never be approved',
  );
  expect(await warningsOf({ by: 'requester' }, 'fay')).toBe('');
});
