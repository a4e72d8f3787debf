/** The engine refuses a very long run of text, so a longer secret is matched piece by piece. */
const PIECES = /[^]{1,4096}/gu;

export const HTML_NAMES: Readonly<Record<string, string>> = {
  '&': 'amp',
  '<': 'lt',
  '>': 'gt',
  '"': 'quot',
  "'": 'apos',
};

const inEitherCase = (hex: string) => hex.replace(/[a-f]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);

/** Encoders agree on leaving letters and digits alone, and on little else. */
function patternOfSign(sign: string): string {
  const code = sign.codePointAt(0) ?? 0;
  const units = sign.split('').map((unit) => unit.charCodeAt(0).toString(16).padStart(4, '0'));
  const itself = units.map((unit) => `\\u${unit}`).join('');
  const name = HTML_NAMES[sign];
  // Each time that JSON is quoted in JSON, its backslashes double. These allow for four levels.
  const choices = [
    inEitherCase(Buffer.from(sign).toString('hex')).replace(/(?:\d|\[..\]){2}/g, '%$&'),
    units.map((unit) => `\\\\{1,8}u${inEitherCase(unit)}`).join(''),
    `&#(?:0{0,3}${code}|x0{0,3}${inEitherCase(code.toString(16))});`,
    ...(name ? [`&${name};`] : []),
    ...(sign === ' ' ? ['\\+'] : []),
    `${'"/'.includes(sign) ? '\\\\{0,15}' : ''}${itself}`,
  ];
  return `(?:${choices.join('|')})`;
}

/** Base64 spells a secret in three ways, by where it starts in a longer text such as a whole header. */
function base64Within(secret: string): string[] {
  return [0, 1, 2].flatMap((offset) => {
    const bytes = Buffer.concat([Buffer.alloc(offset), Buffer.from(secret)]);
    const [start, end] = [Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3)];
    return [bytes.toString('base64'), bytes.toString('base64url')].map((text) => text.slice(start, end));
  });
}

/** The whole of a secret, and the part of it that is worth stealing. */
export function partsOf(secret: string): string[] {
  const passwordInUrl = /^\w+:\/\/[^/:@]*:([^/@]+)@/.exec(secret)?.[1] ?? '';
  return [secret, secret.replace(/^(Bearer|Basic|Token) +/i, ''), passwordInUrl];
}

/** The forms in which a target may echo a text, before any escaping. */
function spellingsOf(text: string): string[] {
  const bytes = Buffer.from(text);
  const inJson = JSON.stringify(text).slice(1, -1);
  return [
    text,
    inJson,
    bytes.toString('base64').replace(/=+$/, ''),
    bytes.toString('base64url'),
    ...base64Within(text),
    ...base64Within(inJson),
    bytes.toString('hex'),
    bytes.toString('hex').toUpperCase(),
  ];
}

/** Every form of these secrets that is searched for. No part shorter than `minLength` is. */
export function spellingsToFind(secrets: readonly string[], minLength: number): string[] {
  const parts = secrets
    .flatMap(partsOf)
    .flatMap((part) => part.match(PIECES) ?? [])
    .filter((part) => part.length >= minLength);
  return [...new Set(parts.flatMap(spellingsOf))];
}

export const patternOfSpelling = (spelling: string): string =>
  spelling.replace(/[^A-Za-z0-9]/gu, patternOfSign);

/**
 * Matches each secret as it is, in base64 or in hexadecimal, with any of its signs escaped as in a URL, JSON or
 * HTML. No part shorter than `minLength` is matched.
 */
export function patternOfSecrets(secrets: readonly string[], minLength: number): RegExp {
  const longestFirst = spellingsToFind(secrets, minLength).sort((left, right) => right.length - left.length);
  return new RegExp(longestFirst.map(patternOfSpelling).join('|') || '(?!)', 'g');
}

/** Matches each text only as a word of its own, so that a short secret is not found inside longer words. */
export const patternOfWords = (words: readonly string[]): string[] =>
  words.map((word) => `(?<![A-Za-z0-9])${patternOfSpelling(word)}(?![A-Za-z0-9])`);
