import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDefinedAsShown, loadConfiguration } from '@countersign/config';
import { Names } from '@countersign/core';
import { afterAll, expect, test } from 'vitest';
import { withKeyedHashes } from './keyed-hashes.ts';

const folder = mkdtempSync(join(tmpdir(), 'countersign-hashes-'));
afterAll(() => rmSync(folder, { recursive: true }));

async function load({ shop = {}, apply = {}, pay = {}, ...more } = {}, secret = 'secret of the log') {
  const file = join(folder, 'countersign.yaml');
  const action = { description: 'Pay.', effect: 'read', connection: 'shop', target: 'till', summary: 'Pay' };
  const document = {
    version: 1,
    agents: { bot: { actions: ['pay'], targets: ['till'], owner: 'ann' } },
    people: { ann: { roles: ['approver'] } },
    connections: { shop: { type: 'http', url: 'https://shop.example', ...shop } },
    actions: { pay: { ...action, args: { type: 'object' }, apply: { get: '/pay', ...apply }, ...pay } },
    policy: [{ name: 'all', when: true, then: 'allow' }],
    ...more,
  };
  writeFileSync(file, JSON.stringify(document));
  const plain = await loadConfiguration(file);
  return [plain, await withKeyedHashes(plain, new Names('log', secret, false))];
}
const payOf = ({ actions }) => actions.get('pay');

test.for([
  ['a credential', false, (word) => ({ shop: { read: { headers: { authorization: word } } } })],
  ['a value that the action does not use', false, (word) => ({ let: { token: `'${word}'` } })],
  ['a header', true, (word) => ({ shop: { headers: { 'x-shop': word } } })],
  ['a step', true, (word) => ({ apply: { query: { api_key: word } } })],
  [
    'a shared value',
    true,
    (word) => ({ let: { token: `'${word}'` }, apply: { query: { t: '{{ token }}' } } }),
  ],
])('a secret in %s cannot be guessed, and its change is noticed', async ([, decidesTheWrite, typing]) => {
  const [plain, keyed] = await load(typing('hunter2'));
  const [[, again], [, changed]] = [await load(typing('hunter2')), await load(typing('hunter3'))];
  const [, elsewhere] = await load(typing('hunter2'), 'secret of another log');
  expect(again.hash).toBe(keyed.hash);
  expect([plain.hash, changed.hash, elsewhere.hash]).not.toContain(keyed.hash);

  const { definitionHash, connectionHash } = payOf(keyed);
  expect(definitionHash !== payOf(plain).definitionHash).toBe(decidesTheWrite);
  expect(definitionHash !== payOf(elsewhere).definitionHash).toBe(decidesTheWrite);
  expect(connectionHash).not.toBe(payOf(elsewhere).connectionHash);
  // The last is what a proposal of the first release holds.
  for (const shown of [definitionHash, payOf(plain).definitionHash, payOf(plain).verbatimHash]) {
    expect(isDefinedAsShown(payOf(again), shown)).toBe(true);
    expect(isDefinedAsShown(payOf(changed), shown)).toBe(!decidesTheWrite);
  }
});

test('without a typed secret, the hashes are those that the file alone gives', async () => {
  const [plain, keyed] = await load({ shop: { read: { headers: { authorization: 'Bearer ${TOKEN}' } } } });
  expect([keyed.hash, payOf(keyed).definitionHash]).toEqual([plain.hash, payOf(plain).definitionHash]);
});

test('a proposal goes on if only wording that looks like a key is taken out', async () => {
  const [, before] = await load({ pay: { description: 'Pay a1b2c3d4e5f6g7h8.' } });
  const [, after] = await load();
  expect(payOf(before).definitionHash).not.toBe(payOf(after).definitionHash);
  expect(isDefinedAsShown(payOf(after), payOf(before).definitionHash)).toBe(true);
});
