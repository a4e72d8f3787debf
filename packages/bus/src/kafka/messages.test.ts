import { generateKeyPairSync, randomUUID, sign, verify } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findAuthenticityFault, hashEvent, signEvent } from '@countersign/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fingerprint, loadFraming } from './framing.ts';
import { intakeSignedBytes, loadMessageCodec, UnreadableMessageError } from './messages.ts';

const SCHEMAS = join(import.meta.dirname, '../../../../schemas/avro');
const SEEDED = { seed: 20_240_611, numRuns: 300 };
const codec = await loadMessageCodec();
const { privateKey, publicKey } = generateKeyPairSync('ed25519');
const schemaFiles = readdirSync(SCHEMAS).filter((name) => name.endsWith('.json'));

const text = fc.string({ unit: 'binary' });
const bytes = (limits?) => fc.uint8Array(limits).map((array) => Buffer.from(array));
const intake = fc.record({ keyId: text, request: text, signature: bytes() });

test("fingerprints match the Avro project's check values", () => {
  expect(fingerprint('"null"').readBigInt64LE()).toBe(7195948357588979594n);
  expect(fingerprint('"int"').readBigInt64LE()).toBe(8247732601305521295n);
});

test.each(schemaFiles)('%s has no array or map, whose claimed length a decoder would trust', (file) => {
  expect(readFileSync(join(SCHEMAS, file), 'utf8')).not.toMatch(/"(array|map)"/);
});

test('a message in another version of the schema is unreadable', async () => {
  const first = { type: 'record', name: 'Note', fields: [{ name: 'text', type: 'string' }] };
  const second = { ...first, fields: [...first.fields, { name: 'tag', type: 'string', default: 'none' }] };
  const [old, current] = [await loadFraming(first), await loadFraming(second)];
  expect(() => old.decode(current.encode({ text: 'a', tag: 'b' }))).toThrow('fingerprint');
});

test('text is read exactly, and a message whose text is not UTF-8 is unreadable', () => {
  const sent = { keyId: 'agent', request: '\ufeff\ufffd!', signature: Buffer.of(0xff) };
  const message = codec.encodeIntake(sent);
  expect(codec.decodeIntake(message)).toEqual(sent);
  message[message.lastIndexOf('!')] = 0xff;
  expect(() => codec.decodeIntake(message)).toThrow(UnreadableMessageError);
});

test('an event still verifies after the round trip, whatever its data', () => {
  const keyring = { logId: 'log', keys: new Map([['key', { signer: 'policy', publicKey }]]) };
  const count = fc.integer({ min: 0, max: 2 ** 52 });
  const draft = fc.record({
    data: fc.dictionary(text, fc.jsonValue({ stringUnit: 'binary' })),
    timeMs: count,
    after: fc.option(fc.record({ revision: count, hash: text }), { nil: undefined }),
    payload: fc.option(fc.record({ salt: text, value: text }), { nil: undefined }),
  });
  const verifies = (fields) => {
    const unsigned = { logId: 'log', stream: 'stream', id: randomUUID(), type: 'Tested', ...fields };
    const { stored } = signEvent(unsigned, { id: 'key', signer: 'policy', privateKey });
    const event = codec.decodeEvent(new Uint8Array(codec.encodeEvent(stored.event)));
    expect(findAuthenticityFault({ event }, hashEvent(event), keyring, ['policy'])).toBeUndefined();
  };
  fc.assert(fc.property(draft, verifies), SEEDED);
});

test('an intake request still verifies after the round trip, whatever its text', () => {
  const verifies = (request) => {
    const signature = sign(null, Buffer.from(`countersign-intake:${request}`), privateKey);
    const decoded = codec.decodeIntake(codec.encodeIntake({ keyId: 'agent', request, signature }));
    expect(verify(null, intakeSignedBytes(decoded.request), publicKey, decoded.signature)).toBe(true);
  };
  fc.assert(fc.property(text, verifies), SEEDED);
});

test('an intake message that is longer than any sealed request is refused unread', () => {
  expect(() => codec.decodeIntake(Buffer.alloc(6 * 1024 * 1024 + 1))).toThrow('over the limit of 4 MiB');
});

test('a message that is cut short or runs on is unreadable', () => {
  const isRefused = (request, cut, extra) => {
    const whole = codec.encodeIntake(request);
    expect(() => codec.decodeIntake(whole.subarray(0, cut % whole.length))).toThrow(UnreadableMessageError);
    expect(() => codec.decodeIntake(Buffer.concat([whole, extra]))).toThrow(UnreadableMessageError);
  };
  fc.assert(fc.property(intake, fc.nat(), bytes({ minLength: 1 }), isRefused), SEEDED);
});

test('damaged bytes are unreadable, or are exactly the encoding of what they decode to', () => {
  const isSound = (request, place, patch) => {
    const damaged = codec.encodeIntake(request);
    patch.copy(damaged, place % damaged.length);
    let decoded;
    try {
      decoded = codec.decodeIntake(damaged);
    } catch (error) {
      return error instanceof UnreadableMessageError;
    }
    return codec.encodeIntake(decoded).equals(damaged);
  };
  expect(
    fc.check(fc.property(intake, fc.nat(), bytes(), isSound), { ...SEEDED, numRuns: 3000 }),
  ).toMatchObject({
    failed: false,
  });
});

test('data that is no JSON object is unreadable, and is not quoted', () => {
  const unsigned = { logId: 'log', stream: 'stream', id: 'id', type: 'Tested', timeMs: 0, data: {} };
  const value = signEvent(unsigned, { id: 'key', signer: 'policy', privateKey }).stored.event;
  const broken = codec.encodeEvent({ ...value, data: { secret: 1 } });
  broken.write('!', broken.indexOf('{"secret'));
  for (const message of [broken, codec.encodeEvent({ ...value, data: ['secret'] })]) {
    expect(() => codec.decodeEvent(message)).toThrow(/^its data is not a JSON object$/);
  }
});
