import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { hashEvent, SIGNERS, signEvent, signInStream } from '@countersign/core';
import { mintToken } from '@countersign/identity';
import { readKeyring, readSigningKey, rotateKey } from '@countersign/log';
import { openSqliteStore } from '@countersign/store';
import { beforeAll, expect, test } from 'vitest';
import { signIn } from '../inbox/session.ts';
import { useBusiness } from '../support/business.ts';

const business = useBusiness({ inProcess: true });
const inData = (name) => join(business.system.folder, '.countersign', name);
const before = {};
const claimsIn = (token) => JSON.parse(Buffer.from(token.split('.')[1], 'base64url').toString());
const statusOf = async (token, path) => (await business.system.withToken(token).get(path)).http;

const sessionOf = async (name) => (await signIn(business.system, name)).token;

beforeAll(async () => {
  const { system, bot, order, refund } = business;
  const keyring = readKeyring(inData('keys/keyring.json'));
  before.logId = keyring.logId;
  before.keys = Object.fromEntries(
    SIGNERS.map((name) => [name, readSigningKey(inData('keys'), name, keyring)]),
  );
  before.waiting = await refund(bot, order(), 100);
  before.handoff = (await bot.handOff({})).token;
  before.session = await sessionOf('lead');
  // One command retires all that have been replaced, so the file waits only once.
  for (const signer of SIGNERS) if (signer !== 'admin') rotateKey(inData('keys'), signer);
  expect(JSON.parse((await system.local('cluster', 'rotate-key', 'admin', '--json')).stdout)).toMatchObject({
    retired: true,
    replaceTokens: [],
  });
});

test('a running server takes up its new keys, and what the old ones issued goes on working', async () => {
  const { system, bot, reviewer, oncall, order, refund } = business;
  expect(await reviewer.approve(before.waiting)).toMatchObject({ status: 'executed' });
  expect(await reviewer.approve(await refund(await bot.handOff({}), order(), 100))).toMatchObject({
    status: 'executed',
  });
  expect([
    await statusOf(before.handoff, '/v1/actions'),
    await statusOf(before.session, '/v1/proposals'),
  ]).toEqual([200, 200]);
  expect(await system.remote(oncall, ['audit', 'verify'])).toMatchObject({ exitCode: 0 });
});

test('a retired key cannot sign a token, a session or a handoff again, even with the very same claims', async () => {
  const genuine = [
    ['admin', business.reviewer.token, '/v1/proposals'],
    ['approval', before.session, '/v1/proposals'],
    ['proposer', before.handoff, '/v1/actions'],
  ];
  for (const [signer, token, path] of genuine) {
    for (const change of [{}, { tokenIds: [] }, { kind: 'constructor' }]) {
      const copy = await mintToken({ ...claimsIn(token), ...change }, before.keys[signer], before.logId);
      expect(await statusOf(copy, path), signer).toBe(401);
    }
  }
});

// This one leaves a fault in the log, so it comes last.
test('an event that a retired key signs is void and reported, though it is dated earlier', async () => {
  const { system } = business;
  const store = openSqliteStore(inData('log.db'));
  const { name: stream } = signInStream(before.logId, 'lead');
  const { event: last } = await store.readLast(stream);
  const draft = {
    ...{ logId: before.logId, stream, id: randomUUID(), timeMs: last.timeMs + 1, type: 'SignedOut' },
    after: { revision: last.revision, hash: hashEvent(last) },
    data: { sessionId: claimsIn(before.session).tokenIds[0] },
  };
  await store.append([signEvent(draft, before.keys.approval).stored]).finally(() => store.close());

  expect(await statusOf(before.session, '/v1/proposals')).toBe(200);
  expect(await statusOf(await sessionOf('lead'), '/v1/proposals')).toBe(200);
  const { faults } = await system.verify();
  expect(faults).toMatchObject([{ code: 'retired_key', stream, revision: last.revision + 1 }]);
});
