import { hash } from 'node:crypto';

/** Letters and digits that occur nowhere by chance. Escapes leave them alone, unless they escape everything. */
export const markOf = (name) => `m${hash('sha256', name, 'hex').slice(0, 19)}`;

/** Base64 spells a text in three ways, by where it starts. These are the characters that its neighbours leave alone. */
const base64Spellings = (text) =>
  [0, 1, 2].flatMap((offset) => {
    const bytes = Buffer.concat([Buffer.alloc(offset), Buffer.from(text)]);
    return ['base64', 'base64url'].map((encoding) =>
      bytes.toString(encoding).slice(Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3)),
    );
  });

const fromHex = (_, digits) => String.fromCharCode(parseInt(digits, 16));
const unescaped = (text) => text.replace(/%([0-9a-f]{2})/gi, fromHex).replace(/\\+u([0-9a-f]{4})/gi, fromHex);

/** The names of the `needles` that are in any of these texts or buffers, in any spelling. */
export function namesFound(needles, contents) {
  const raw = contents.map((content) => content.toString('latin1')).join('\n');
  const unwrapped = raw.replace(/\\+r\\+n/g, '');
  const texts = [raw, unescaped(raw), unwrapped, raw.replace(/[\dA-F]{16,}/g, (hex) => hex.toLowerCase())];
  const isThere = (needle) =>
    [needle, Buffer.from(needle).toString('hex'), ...base64Spellings(needle)].some((spelling) =>
      texts.some((text) => text.includes(spelling)),
    );
  return Object.keys(needles).filter((name) => isThere(needles[name]));
}
