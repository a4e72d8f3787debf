import { generateKeyPairSync, sign } from 'node:crypto';
import { intakeSignedBytes } from '@countersign/bus';
import { Names } from '@countersign/core';
import { expect, test } from 'vitest';
import { authenticate } from './authenticate.ts';

test('a signed request may hold 250,000 values, and one with more is a dead letter', async () => {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const key = { agent: 'bot', publicKey: publicKey.export({ format: 'jwk' }).x };
  const proposer = {
    logId: 'log',
    names: new Names('log', 'secret', false),
    watcher: { catchUp() {}, load: () => key },
    world: { nowMs: () => 0 },
  };
  const sending = (count) => {
    const request = JSON.stringify({ logId: 'log', id: '1', expiresAtMs: 1, list: Array(count - 5).fill(0) });
    const signature = sign(null, intakeSignedBytes(request), privateKey);
    return authenticate(proposer, { keyId: 'key', request, signature });
  };
  expect((await sending(250_000)).key).toBe(key);
  await expect(sending(250_001)).rejects.toThrow('its request holds too many values');
});
