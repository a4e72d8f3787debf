import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createScrub } from './secrets.ts';

const scrubOf = (secret) => createScrub([{ authorization: 'Bearer ${TOKEN}' }], { TOKEN: secret });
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
