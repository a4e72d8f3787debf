import { cpSync, existsSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sourceOfLog, verify } from '@countersign/audit';
import { PROBES, TRUST } from '@countersign/core';
import { rotateKey } from '@countersign/log';
import { expect, onTestFinished, test } from 'vitest';
import { withLog } from '../../packages/host/src/log.ts';
import { prepareServices } from '../../packages/host/src/prepare.ts';
import { FROZEN } from '../formats/frozen.ts';

/** A data folder of the first release, which has rotated two keys and has no secret. */
function firstRelease() {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const data = join(folder, 'data');
  cpSync(join(FROZEN, 'data'), data, { recursive: true });
  const options = { config: 'unused', data };
  const store = join(folder, 'server.db');
  const into = join(folder, 'services');
  return {
    ...{ data, options, into },
    secretFile: join(data, 'keys/names.json'),
    open: (work = (log) => log.names, purpose?) => withLog(options, async (log) => work(log), purpose),
    /** As in a cluster, where the folder with every key does not reach the log. */
    moveLogAway: () => renameSync(join(data, 'log.db'), store),
    prepare: () => prepareServices(options, { into, document: { connections: {} }, environment: {} }),
    openAs: (service, work = (log) => log.names) =>
      withLog({ ...options, data: join(into, service), store }, async (log) => work(log)),
  };
}

test('reading changes nothing, and the first write records the secret and retires the keys that were rotated', async () => {
  const { open, secretFile } = firstRelease();
  const audit = () => open(({ reader }) => verify(sourceOfLog(reader)), 'read');
  const gapsOf = ({ unchecked }) => unchecked.map(({ code }) => code);
  const earlier = await audit();
  expect([earlier.ok, existsSync(secretFile)]).toEqual([true, false]);
  expect(gapsOf(earlier)).toContain('retirement_unknown');

  const trust = await open(({ reader }) => reader.load(TRUST));
  expect(trust.names.hasUnkeyedPast).toBe(true);
  expect([...trust.retiredAt.keys()].sort()).toEqual(['3ca8273607212e99', 'e26fd2364f3a7bac']);
  const later = await audit();
  expect([later.ok, later.events]).toEqual([true, earlier.events + 4]);
  expect(gapsOf(later)).not.toContain('retirement_unknown');
});

test('a secret that is missing, damaged or another is refused, and the log has the last word on its past', async () => {
  const { open, secretFile, prepare } = firstRelease();
  const id = (await open()).id('a key');
  const { secret } = JSON.parse(readFileSync(secretFile, 'utf8'));

  rmSync(secretFile);
  for (const work of [open, prepare]) await expect(work()).rejects.toThrow('names.json is missing');
  expect(existsSync(secretFile)).toBe(false);
  writeFileSync(secretFile, secret);
  await expect(open()).rejects.toThrow(/names\.json: it is damaged/);
  writeFileSync(secretFile, JSON.stringify({ secret: 'x'.repeat(43), hasUnkeyedPast: true }));
  await expect(open()).rejects.toThrow('not the secret that this log was written with');

  writeFileSync(secretFile, JSON.stringify({ secret, hasUnkeyedPast: false }));
  const names = await open();
  expect([names.id('a key'), names.hasUnkeyedPast]).toEqual([id, true]);
});

test('a cluster gets one secret from `prepare`, and no service makes its own', async () => {
  const { moveLogAway, prepare, openAs, into, secretFile } = firstRelease();
  moveLogAway();
  await prepare();
  for (const service of ['admin', 'proposer']) rmSync(join(into, service, 'keys/names.json'));
  await expect(openAs('admin')).rejects.toThrow('names.json is missing');
  await expect(openAs('proposer')).rejects.toThrow('countersign activate');

  await prepare();
  const id = (await openAs('admin')).id('a key');
  for (const service of ['proposer', 'executor']) expect((await openAs(service)).id('a key')).toBe(id);

  rmSync(secretFile);
  await expect(prepare()).rejects.toThrow('names.json is missing');
  writeFileSync(secretFile, JSON.stringify({ secret: 'x'.repeat(43), hasUnkeyedPast: true }));
  await expect(prepare()).rejects.toThrow('holds another names.json');
});

test('a service whose key was retired signs nothing, until its new key is handed out', async () => {
  const { data, moveLogAway, prepare, openAs, into } = firstRelease();
  moveLogAway();
  await prepare();
  rotateKey(join(data, 'keys'), 'policy');
  cpSync(join(data, 'keys/keyring.json'), join(into, 'admin/keys/keyring.json'));
  await openAs('admin');

  await openAs('policy', async (log) => {
    const { journal } = log.signer('policy');
    const probe = () => journal.record(PROBES, () => [{ type: 'StoreProbed', data: {} }]);
    await expect(probe()).rejects.toThrow('was rotated and can sign nothing new');
    await prepare();
    await probe();
    expect(await verify(sourceOfLog(log.reader))).toMatchObject({ ok: true });
  });
});
