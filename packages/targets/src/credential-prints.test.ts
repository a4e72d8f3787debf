import { sha256 } from '@countersign/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { printsIn } from './action.fixture.ts';
import { CredentialPrints, MAX_PRINTS } from './credential-prints.ts';
import { LearnedSecrets } from './learned-secrets.ts';
import { createRedaction } from './secrets.ts';

const TOKEN = `eyJ.${sha256('a')}-_/+.${sha256('b')}==`;

/** What a process that never held the tokens knows of them. */
async function strangerTo(tokens, recorded = []) {
  const [holder, stranger] = [1, 2].map(() => new CredentialPrints(printsIn(recorded), sha256));
  await Promise.all(tokens.map((token) => holder.share(token, false)));
  await stranger.read(true);
  return stranger;
}

const scrubberOf = (...finders) =>
  createRedaction([], [], sha256, { findIn: (text) => finders.flatMap((one) => one.findIn(text)) }).scrub;
const withoutTags = (text) => text.replace(/#[\da-f]{12}/g, '');

const escaping = (escape) => (text) => text.replace(/[^A-Za-z\d]/g, (sign) => escape(sign.charCodeAt(0)));
const SPELLINGS = {
  'as it is': (text) => text,
  'as in a URL': encodeURIComponent,
  'as in JSON within JSON': (text) =>
    JSON.stringify(JSON.stringify(text).replaceAll('/', '\\/')).slice(3, -3),
  'with Unicode escapes': escaping((code) => `\\u${code.toString(16).padStart(4, '0')}`),
  'as in HTML': escaping((code) => `&#${code};`),
  'in hex': (text) => Buffer.from(text).toString('hex'),
  'in base64url': (text) => Buffer.from(text).toString('base64url'),
  'in base64 in a URL': (text) => encodeURIComponent(btoa(text).replace(/=+$/, '')),
};

test('a token is found wherever it stands, by a print that does not hold it, and is recorded once', async () => {
  const recorded = [];
  const stranger = await strangerTo([TOKEN, TOKEN], recorded);
  const scrub = (text) => withoutTags(scrubberOf(stranger)(text));
  expect(scrub(`${TOKEN} é?a=${TOKEN}&b x${TOKEN}${TOKEN}y`)).toBe(
    '[redacted] é?a=[redacted]&b x[redacted][redacted]y',
  );
  expect(stranger.findIn(`${TOKEN.slice(1)} x${TOKEN.slice(1)}`)).toEqual([]);
  await strangerTo([TOKEN], recorded);
  expect(recorded).toEqual([
    { hash: sha256(TOKEN), checksum: expect.any(Number), length: TOKEN.length, isReadToken: false },
  ]);
});

test.for(Object.entries(SPELLINGS))('it is removed %s, and nothing around it is', async ([, spell]) => {
  const scrub = scrubberOf(await strangerTo([TOKEN]));
  expect(withoutTags(scrub(`a%20b &amp; ${spell(TOKEN)} &amp; c`))).toBe('a%20b &amp; [redacted] &amp; c');
});

test('within any encoded text, its holder and a stranger leave the same mark', async () => {
  const token = fc.stringMatching(/^[\w.~+/=-]{16,60}$/);
  const around = fc.stringMatching(/^[\w ]{0,7}$/);
  const spelling = fc.constantFrom(...Object.values(SPELLINGS));
  await fc.assert(
    fc.asyncProperty(token, around, around, spelling, async (text, before, after, spell) => {
      const [stranger, learned] = [await strangerTo([text]), new LearnedSecrets()];
      learned.add('tokens', { text, isNamed: true });
      const echo = spell(`${before}(${text})${after}`);
      expect(scrubberOf(stranger)(echo)).toContain('[redacted]');
      expect(scrubberOf(stranger)(echo)).toBe(scrubberOf(stranger, learned)(echo));
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('tokens that end alike have different checksums in the log', async () => {
  const recorded = [];
  await strangerTo([TOKEN, `x${TOKEN}`], recorded);
  expect(new Set(recorded.map(({ checksum }) => checksum)).size).toBe(2);
});

test('only the latest prints are kept', async () => {
  const recorded = [];
  await strangerTo([sha256('old')], recorded);
  for (let count = 1; count < MAX_PRINTS; count++)
    recorded.push({ hash: String(count), checksum: count, length: 20, isReadToken: true });
  const scrub = scrubberOf(await strangerTo([TOKEN], recorded));
  expect(withoutTags(scrub(`${sha256('old')} ${TOKEN}`))).toBe(`${sha256('old')} [redacted]`);
});

test.for([
  ['hex in upper case', (hex) => hex.toUpperCase()],
  ['a URL', (hex) => hex.replace(/../g, '%$&')],
  ['JSON', (hex) => hex.replace(/../g, '\\u00$&')],
  ['HTML', (hex) => hex.replace(/../g, (digits) => `&#${Number.parseInt(digits, 16)};`)],
])('a secret too short for a print is removed if even its letters are spelt as in %s', ([, spell]) => {
  const learned = new LearnedSecrets();
  learned.add('files', { text: 'rotated/1', isNamed: true });
  const { scrub } = createRedaction([{ text: 'hunter/2', isNamed: true }], [], sha256, learned);
  const echo = ['hunter/2', 'rotated/1']
    .map((text) => spell(Buffer.from(text).toString('hex')))
    .join(' %41 ');
  expect(withoutTags(scrub(echo))).toBe('[redacted] %41 [redacted]');
});

test.for(['\n', '\r\n', '\\n', '\\\\r\\\\n', '\n  '])(
  'a secret is removed from base64 and hex whose lines end in %j',
  (end) => {
    const secret = 'wk_live_4eC39HqLyjWDarjtT1zdp7dc';
    const { scrub } = createRedaction([{ text: secret, isNamed: true }], [], sha256);
    for (const [encoding, padding] of [
      ['base64', 36],
      ['hex', 20],
    ]) {
      const echo = Buffer.from(`${'x'.repeat(padding)}${secret}`)
        .toString(encoding)
        .replace(/.{60}/g, `$&${end}`);
      expect(withoutTags(scrub(echo))).toMatch(/^(?:eHh4|78)+\[redacted\].{0,2}$/);
    }
  },
);

test('a secret that holds a quote is removed from base64 of JSON', () => {
  const secret = 'sword"fish"and"chips';
  const { scrub } = createRedaction([{ text: secret, isNamed: true }], [], sha256);
  const echo = Buffer.from(JSON.stringify({ key: secret })).toString('base64');
  expect(withoutTags(scrub(echo))).toMatch(/^.{0,12}\[redacted\].{0,6}$/);
});
