import { verify } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { intakeSignedBytes, loadMessageCodec } from '@countersign/bus';
import { findAuthenticityFault, hashEvent, streamNamed } from '@countersign/core';
import { publicKeyOf, readKeyring } from '@countersign/log';
import { expect, test } from 'vitest';
import { ROOT } from '../support/program.ts';
import { exportedEntries, FROZEN, readLines } from './frozen.ts';

const codec = await loadMessageCodec();
const events = exportedEntries().map(({ event }) => event);
const namesIn = (...path) => readdirSync(join(...path)).map((file) => file.replace(/\.\w+$/, ''));
const messagesOf = (schema) => readLines(`avro/${schema}.base64`).map((line) => Buffer.from(line, 'base64'));

test('every schema has frozen messages, and none that was released is gone', () => {
  expect(namesIn(FROZEN, 'avro')).toEqual(namesIn(ROOT, 'schemas/avro'));
});

test.each(namesIn(FROZEN, 'avro'))('the manual gives the first bytes of %s', (schema) => {
  const header = messagesOf(schema)[0].toString('hex', 0, 10).match(/../g).join(' ');
  expect(readFileSync(join(ROOT, 'docs/reference/formats.md'), 'utf8')).toContain(header);
});

test('a frozen message of each type decodes to its event in the log, and verifies', () => {
  const keyring = readKeyring(join(FROZEN, 'data/keys/keyring.json'));
  const decoded = messagesOf('signed-event.v1').map(codec.decodeEvent);
  expect(new Set(decoded.map(({ type }) => type))).toEqual(new Set(events.map(({ type }) => type)));
  for (const event of decoded) {
    expect(event).toEqual(events.find(({ id }) => id === event.id));
    const signers = streamNamed(event.stream).kind.signers[event.type];
    expect(findAuthenticityFault({ event }, hashEvent(event), keyring, signers)).toBeUndefined();
  }
});

test("a frozen request decodes, and verifies with its agent's key in the log", () => {
  const { keyId, request, signature } = codec.decodeIntake(messagesOf('intake-request.v1')[0]);
  const { publicKey } = events.find(({ data }) => data.keyId === keyId).data;
  expect(JSON.parse(request).proposal).toMatchObject({ source: { reference: 'Zoë asked for it ☃' } });
  expect(verify(null, intakeSignedBytes(request), publicKeyOf(publicKey), signature)).toBe(true);
});
