import { sha256 } from '@countersign/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findSecrets } from './secret-values.ts';
import { createRedaction } from './secrets.ts';

const untagged = (value) => JSON.parse(JSON.stringify(value).replace(/(?<=\[redacted\])#\w{12}/g, ''));
const redactionOf = (block, environment, isCredential = true) =>
  createRedaction(findSecrets(block, environment, isCredential), [], sha256);
const scrubOf = (secret) => (value) =>
  untagged(redactionOf({ authorization: 'Bearer ${TOKEN}' }, { TOKEN: secret }).scrub(value));
const base64 = (text) => Buffer.from(text).toString('base64');
const escapeSigns = (escape) => (text) => text.replace(/[^A-Za-z0-9]/g, (sign) => escape(sign.charCodeAt(0)));

const SEEDED = { seed: 1, numRuns: 100 };
const signs = fc.string({ unit: fc.constantFrom(...'/+= "\\&<%.*(é☃😀'), maxLength: 3 });
const secrets = fc.tuple(signs, signs, signs).map(([a, b, c]) => `${a}Zq7${b}Xw9Kv${c}`);

test.each([
  ['as it is', (text) => text],
  ['in a URL', encodeURIComponent],
  ['in a URL that keeps its slashes', (text) => encodeURIComponent(text).replaceAll('%2F', '/')],
  ['in a URL in lower case', (text) => encodeURIComponent(text).replace(/%../g, (hex) => hex.toLowerCase())],
  ['in a form', (text) => new URLSearchParams({ '': text }).toString().slice(1)],
  ['in JSON that escapes slashes', (text) => JSON.stringify(text).slice(1, -1).replaceAll('/', '\\/')],
  ['in JSON that escapes every sign', escapeSigns((code) => `\\u${code.toString(16).padStart(4, '0')}`)],
  ['in HTML', (text) => text.replaceAll('&', '&amp;').replaceAll('/', '&#x2F;').replaceAll('=', '&#61;')],
])('a secret is removed when it is echoed %s', (_, spell) => {
  const isRemoved = (secret) => void expect(scrubOf(secret)(`a${spell(secret)}z`)).toBe('a[redacted]z');
  fc.assert(fc.property(secrets, isRemoved), SEEDED);
});

test('a secret is removed from base64 wherever it starts, as it is in a whole header', () => {
  const isRemoved = (secret, before) =>
    void expect(scrubOf(secret)(base64(`${before}${secret}`))).toMatch(/^[^[]*\[redacted\].{0,4}$/);
  fc.assert(fc.property(secrets, fc.constantFrom('', 'Bearer ', 'Token: x'), isRemoved), SEEDED);
});

test('text without the secret is left alone, and so is all text when there is none', () => {
  const isKept = (secret, text) => {
    expect(scrubOf(secret)({ [text]: [text, 'Zq7'] })).toEqual({ [text]: [text, 'Zq7'] });
    expect(scrubOf(undefined)(text)).toBe(text);
  };
  fc.assert(fc.property(secrets, fc.string(), isKept), SEEDED);
});

test('a secret as long as a chain of certificates is removed', () => {
  const secret = 'Zq7Xw9Kv'.repeat(5000);
  expect(scrubOf(secret)(secret)).toMatch(/^(\[redacted\])+$/);
});

const isRemoved = (key, name, value, isCredential, text = value) =>
  redactionOf({ [key]: `\${${name}}` }, { [name]: value }, isCredential).scrub(`see ${text}.`) !==
  `see ${text}.`;

test.each([
  ['user', 'DB_READER', 'billing'],
  ['JIRA_USERNAME', 'JIRA_USERNAME', 'dana.smith'],
  ['authUser', 'WHO', 'service-desk'],
  ['owner', 'OWNER', 'dana@example.com'],
  ['TRACKER', 'TRACKER', 'https://tracker.example.com/jira'],
  ['TOKEN_URL', 'TOKEN_URL', 'https://login.example.com/oauth2/token'],
  ['AWS_REGION', 'AWS_REGION', 'eu-central-1'],
  ['client_id', 'CLIENT_ID', 'reporting'],
  ['USE_AUTH', 'USE_AUTH', 'false'],
])('%s from %s is a plain setting, even among credentials', (key, name, value) => {
  expect(isRemoved(key, name, value, true)).toBe(false);
});

test.each([
  ['anything', 'WHATEVER', 'sunshine', true],
  ['password', 'DB_USER', 'billing', true],
  ['user', 'STRIPE_USER', 'sk_test_4eC39HqLyjWDarjtT1zdp7dc', true],
  ['SESSION_ID', 'SESSION_ID', 'abcdefgh', true],
  ['WEBHOOK_URL', 'WEBHOOK_URL', 'https://hooks.example.com/short', true],
  ['DATABASE_URL', 'DATABASE_URL', 'postgres://app:hunter22@db/app', true, 'hunter22'],
  ['x-api-key', 'SHOP', 'open-sesame', false],
  ['x-client', 'SHOP_SECRET', 'open-sesame', false],
  ['x-client', 'SHOP', '5f1d20c9a7b3e864', false],
  ['url', 'SHOP_URL', 'https://shop.example/in/T0a1B2c3D4e5F6g7H8', false, 'T0a1B2c3D4e5F6g7H8'],
])('%s from %s is a secret', (key, name, value, isCredential, echo = value) => {
  expect(isRemoved(key, name, value, isCredential, echo)).toBe(true);
});

test('a setting that neither its name nor its shape marks as secret stays in replies', () => {
  expect(isRemoved('x-shop', 'SHOP', 'north-store', false)).toBe(false);
});

test('the value after a flag is named by that flag', () => {
  const { scrub } = redactionOf(
    { args: ['--token', '${A}', '--shop', '${B}'] },
    { A: 'sesame', B: 'northern' },
    false,
  );
  expect(untagged(scrub('sesame northern'))).toBe('[redacted] northern');
});

test('a short secret is removed as a word, and a very short one with its scheme', () => {
  expect(scrubOf('k9x2')('k9x2, ak9x2 and "k9x2"')).toBe('[redacted], ak9x2 and "[redacted]"');
  expect(scrubOf('a1')('row a1 saw Bearer a1')).toBe('row a1 saw [redacted]');
});

test('different texts stay different, even where one holds the mark of the other', () => {
  const { scrub } = redactionOf({ a: '${A}', b: '${B}' }, { A: 'first-secret', B: 'second-secret' });
  const texts = [
    'first-secret',
    'second-secret',
    base64('first-secret'),
    '[redacted]',
    scrub('first-secret'),
  ];
  expect(new Set(texts.map(scrub)).size).toBe(texts.length);
});

test('a process that lacks a write credential removes it by its shape, as the one that holds it does', () => {
  const write = { headers: { authorization: 'Bearer ${TOKEN}', 'X-Api-Key': '${KEY}' } };
  const environment = { TOKEN: 'w-7f3a9c1e5b2d8f604', KEY: 'abcdefghijklmnopqrstuvwx' };
  const state = {
    log: `last call: Bearer ${environment.TOKEN}, accepted`,
    headers: { 'x-api-key': environment.KEY },
    help: 'Send Bearer YOUR_ACCESS_TOKEN_HERE.',
  };
  const proposer = createRedaction([], [write], sha256).scrubObserved(state);
  expect(proposer).toEqual(
    createRedaction(findSecrets(write, environment, true), [write], sha256).scrubObserved(state),
  );
  expect(untagged(proposer)).toEqual({
    ...state,
    log: 'last call: Bearer [redacted], accepted',
    headers: { 'x-api-key': '[redacted]' },
  });
});
