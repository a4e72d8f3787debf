import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { digestOf } from '../operation/review.ts';
import { extendChain, findAuthenticityFault } from './chain.ts';
import { hashEvent, signEvent } from './event.ts';

const { privateKey, publicKey } = generateKeyPairSync('ed25519');
const key = { id: 'k', signer: 'policy', privateKey };
const keyring = { logId: 'log', keys: new Map([['k', { signer: 'policy', publicKey }]]) };
const draft = { logId: 'log', stream: 's', id: 'id', type: 'Allowed', timeMs: 5, data: { n: 1 } };
const first = signEvent({ ...draft, after: undefined }, key);
const { stored } = signEvent(
  { ...draft, after: first.head, payload: { salt: 'salt', value: { note: 'hi' } } },
  key,
);
const faultOf = (candidate, permitted = ['policy']) =>
  findAuthenticityFault(candidate, hashEvent(candidate.event), keyring, permitted);

const chainFault = (event, stream, last) =>
  extendChain(stream, { last }, { event, hash: '', isVoid: false }).reason;

test('an event verifies with its payload, and without it', () => {
  expect([faultOf(stored), faultOf({ event: stored.event })]).toEqual([undefined, undefined]);
  expect(chainFault(stored.event, 's', first.head)).toBeUndefined();
});

test.each(Object.keys(stored.event))('a change to %s is found', (field) => {
  const value = stored.event[field];
  const changed = { number: value + 1, object: { n: 2 } }[typeof value] ?? `x${value}`;
  expect(faultOf({ ...stored, event: { ...stored.event, [field]: changed } })).toBeDefined();
});

test('an altered payload, a wrong signer and a wrong place are each named', () => {
  expect(faultOf({ ...stored, payload: { salt: 'salt', value: { note: 'ho' } } })).toMatch(
    /payload was altered/,
  );
  expect(faultOf(stored, ['approval'])).toMatch(/policy key may not sign/);
  expect(chainFault(stored.event, 'other', first.head)).toMatch(/another stream/);
  expect(chainFault(stored.event, 's', undefined)).toMatch(/revision 0/);
  expect(chainFault(stored.event, 's', { revision: 0, hash: 'other' })).toMatch(/does not follow/);
});

test('a digest ignores key order, and depends on the nonce and on every value', () => {
  const digest = digestOf('n', { args: { a: 1, b: 2 } });
  expect(digest).toMatch(/^v1:[0-9a-f]{64}$/);
  expect(digestOf('n', { args: { b: 2, a: 1 } })).toBe(digest);
  expect([digestOf('m', { args: { a: 1, b: 2 } }), digestOf('n', { args: { a: '1', b: 2 } })]).not.toContain(
    digest,
  );
});
