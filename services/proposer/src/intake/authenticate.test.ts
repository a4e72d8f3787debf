import { sign } from 'node:crypto';
import { intakeSignedBytes, sealRequest } from '@countersign/bus';
import { Names } from '@countersign/core';
import { MAX_BODY_BYTES } from '@countersign/http';
import { newKeyPair } from '@countersign/log';
import { expect, test } from 'vitest';
import { authenticate } from './authenticate.ts';

const { publicKey, privateKey } = newKeyPair('ed25519');
const sealing = newKeyPair('x25519');
const key = { keyId: 'key', agent: 'bot', publicKey: publicKey.export({ format: 'jwk' }).x };
const proposer = {
  logId: 'log',
  names: new Names('log', 'secret', false),
  watcher: { catchUp() {}, load: () => key },
  world: { nowMs: () => 0 },
  findSealingKey: () => sealing.privateKey,
};
const envelope = { logId: 'log', id: '1', expiresAtMs: 1 };

const send = (request) =>
  authenticate(proposer, {
    keyId: 'key',
    request,
    signature: sign(null, intakeSignedBytes(request), privateKey),
  });
const sendUnsealed = (fields) => send(JSON.stringify({ ...envelope, ...fields }));
async function sendSealed(fields, body?) {
  const head = { ...envelope, keyId: 'key', answerKey: 'A'.repeat(43), ...fields };
  return send(await sealRequest(sealing.publicKey, head, body));
}

test('a signed request may hold 250,000 values, and one with more is a dead letter', async () => {
  const sending = (count) => sendUnsealed({ list: Array(count - 5).fill(0) });
  expect((await sending(250_000)).key).toBe(key);
  await expect(sending(250_001)).rejects.toThrow('its request holds too many values');
});

test('an unsealed request may be 4 MiB, counted in bytes', async () => {
  const room = MAX_BODY_BYTES - JSON.stringify({ ...envelope, text: '' }).length;
  expect((await sendUnsealed({ text: 'x'.repeat(room) })).key).toBe(key);
  await expect(sendUnsealed({ text: `é${'x'.repeat(room - 1)}` })).rejects.toThrow('over the limit of 4 MiB');
});

test("a sealed body has HTTP's limits, and gets HTTP's refusals", async () => {
  const bodyOf = async (text) => (await sendSealed({}, text)).body;
  expect((await bodyOf(`"${'x'.repeat(MAX_BODY_BYTES - 2)}"`)).ok).toBe(true);
  for (const [text, code] of [
    [`"${'x'.repeat(MAX_BODY_BYTES - 1)}"`, 'too_large'],
    [JSON.stringify(Array(250_000).fill(0)), 'too_large'],
    ['{"a": 1, "a": 2}', 'invalid_request'],
  ])
    expect(await bodyOf(text)).toMatchObject({ reason: { code } });
});

test.each([
  [{ keyId: 'other' }, 'it was sealed for another key than signed it'],
  [{ answerKey: 'short' }, 'is not 32 bytes'],
  [{ answerKey: `${'A'.repeat(43)}=` }, 'without padding'],
  [{ logId: 'other' }, 'it is for another log'],
  [{ expiresAtMs: 0 }, 'it has expired'],
  [{ expiresAtMs: 3_600_001 }, 'more than an hour ahead'],
])('a sealed request with %j is a dead letter', async (fields, cause) => {
  await expect(sendSealed(fields)).rejects.toThrow(cause);
});
