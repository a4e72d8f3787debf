import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { prepareServices } from './prepare.ts';
import { rotateAndRetire } from './rotate-key.ts';
import { followSealingKeys, presentSealingKey } from './sealing-keys.ts';

async function prepared() {
  const root = mkdtempSync(join(tmpdir(), 'countersign-sealing-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const options = { config: join(root, 'countersign.yaml'), data: join(root, 'data') };
  mkdirSync(options.data);
  const prepare = () =>
    prepareServices(options, { into: root, document: { connections: {} }, environment: {} });
  await prepare();
  const [data, admin, proposer] = ['data', 'admin', 'proposer'].map((name) => join(root, name, 'keys'));
  return { options, prepare, data, admin, find: followSealingKeys(proposer) };
}

test('the admin can hand the sealing key out, and only the proposer can open with it', async () => {
  const { admin, find } = await prepared();
  const key = presentSealingKey(admin);
  expect(find(key.kid)).toEqual({ ...key, d: expect.any(String) });
  expect(readFileSync(join(admin, 'sealing.json'), 'utf8')).not.toContain('"d"');
});

test.each([
  ["a rotation of the proposer's key", ({ options }) => rotateAndRetire(options, 'proposer')],
  ['the loss of the file', ({ data }) => rmSync(join(data, 'sealing.json'))],
])('after %s, new key files get a new sealing key, and a running proposer opens both', async (_, change) => {
  const folders = await prepared();
  const { admin, find, prepare } = folders;
  const before = find(presentSealingKey(admin).kid);
  await change(folders);
  await prepare();
  const { kid } = presentSealingKey(admin);
  expect(kid).not.toBe(before.kid);
  expect([find(before.kid), find(kid)?.kid]).toEqual([before, kid]);
});

test('a file that is missing or damaged is named, and is not quoted', async () => {
  const { admin } = await prepared();
  writeFileSync(join(admin, 'sealing.json'), 'secret');
  expect(() => presentSealingKey(admin)).toThrow(
    /sealing\.json: it is damaged\. Restore it from a backup\.$/,
  );
  rmSync(join(admin, 'sealing.json'));
  expect(() => presentSealingKey(admin)).toThrow('cluster prepare');
});
