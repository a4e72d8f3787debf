import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { CompactEncrypt } from 'jose';
import { expect, test } from 'vitest';
import { AnswerReader, openRequest, sealAnswer, sealRequest } from './sealing.ts';

const AS_JWK = { publicKeyEncoding: { format: 'jwk' }, privateKeyEncoding: { format: 'jwk' } };
const newKey = () => ({ kid: 'one', ...generateKeyPairSync('x25519', AS_JWK).privateKey });
const secret = newKey();
const { d: _, ...key } = secret;

async function partsOf(answerKey, answer) {
  const parts = [];
  for await (const part of sealAnswer(answerKey, answer)) parts.push(part);
  return parts;
}

test('only the private key opens a request, and only as it was sealed', async () => {
  const { sealed } = JSON.parse(await sealRequest(key, { id: 'a\nb' }, '{\n}'));
  const { head, body } = await openRequest(sealed, () => secret);
  expect([`${head}`, `${body}`]).toEqual(['{"id":"a\\nb"}', '{\n}']);
  await expect(openRequest(sealed, () => undefined)).rejects.toThrow(
    'a key that this proposer does not have',
  );
  await expect(openRequest(sealed, newKey)).rejects.toThrow('its seal is damaged');
  await expect(openRequest(sealed.replace(/\.(?=[^.]*\.[^.]*$)/, '.AAAA'), () => secret)).rejects.toThrow(
    'damaged',
  );
});

test.each([{ zip: 'DEF' }, { enc: 'A128GCM' }, { alg: 'ECDH-ES+A256KW' }])(
  'a seal with %j is refused',
  async (other) => {
    const header = { alg: 'ECDH-ES', enc: 'A256GCM', ...other };
    const sealed = await new CompactEncrypt(Buffer.from('{}')).setProtectedHeader(header).encrypt(key);
    await expect(openRequest(sealed, () => secret)).rejects.toThrow('not a JWE with ECDH-ES and A256GCM');
  },
);

test("a large answer's parts each fit a message, and may come in any order, twice, and among another's", async () => {
  const answerKey = randomBytes(32);
  const answer = { status: 200, body: { text: 'é'.repeat(800_000) } };
  const parts = await partsOf(answerKey, answer);
  const [other] = await partsOf(answerKey, { status: 200, body: { text: 'x'.repeat(800_000) } });
  expect(parts.map(({ length }) => length < 990_000)).toEqual([true, true, true]);
  const reader = new AnswerReader(answerKey);
  for (const part of [parts[2], parts[0], other, parts[2]]) expect(await reader.take(part)).toBeUndefined();
  expect(await reader.take(parts[1])).toEqual(answer);
});

test("an answer under another call's key is not believed", async () => {
  const [forged] = await partsOf(randomBytes(32), { status: 200 });
  await expect(new AnswerReader(randomBytes(32)).take(forged)).rejects.toThrow('decryption operation failed');
});
