import { REDACTED, isJsonArray, isJsonObject, type Json, type JsonObject } from '@countersign/core';
import { isSecretName, MIN_LENGTH_AS_A_WORD, type Secret } from './secret-values.ts';
import { patternOfSecrets, patternOfWords } from './spellings.ts';

/** Removing anything shorter from inside other text would mangle ordinary words. */
const MIN_SECRET_LENGTH = 6;

// The tag is a keyed hash of what was removed, so that two states never look equal through redaction.
const TAG_LENGTH = 12;
const MARK = `\\[redacted\\]#[0-9a-f]{${TAG_LENGTH}}`;
const TOKEN = '(?=[\\w.~+/=-]{0,256}\\d)[\\w.~+/=-]{16,}';

export type Scrub = <Value extends Json>(value: Value) => Value;

/** What each mark stands for. */
export type Removed = Map<string, string>;

export type ScrubObserved = (value: Json, removed?: Removed) => Json;

/** Replaces keys and strings, and returns the value itself where nothing in it changes. */
function replaceIn(value: Json, clean: (text: string, key: string) => string, key = ''): Json {
  if (typeof value === 'string') return clean(value, key);
  if (isJsonArray(value)) {
    const items = value.map((item) => replaceIn(item, clean, key));
    return items.every((item, index) => item === value[index]) ? value : items;
  }
  if (!isJsonObject(value)) return value;
  // Entries are built only from the first change on, since most values hold no secret and some have very many keys.
  const names = Object.keys(value);
  let cleaned: [string, Json][] | undefined;
  names.forEach((name, index) => {
    const item = value[name] as Json;
    const cleanName = clean(name, '');
    const cleanItem = replaceIn(item, clean, name);
    if (cleanName !== name || cleanItem !== item)
      cleaned ??= names.slice(0, index).map((earlier) => [earlier, value[earlier] as Json]);
    cleaned?.push([cleanName, cleanItem]);
  });
  return cleaned ? Object.fromEntries(cleaned) : value;
}

/** What the configuration alone tells of credentials: the headers that carry them, and schemes such as `Bearer`. */
function shapesOf(credentials: readonly (JsonObject | undefined)[]): {
  headers: Set<string>;
  schemes: string[];
} {
  const headers = credentials
    .flatMap((credential) => (isJsonObject(credential?.headers) ? Object.entries(credential.headers) : []))
    .filter(([name]) => isSecretName(name));
  return {
    headers: new Set(headers.map(([name]) => name.toLowerCase())),
    schemes: headers.flatMap(
      ([, text]) => (typeof text === 'string' && /^[A-Za-z]+ (?=\$\{)/.exec(text)?.[0]) || [],
    ),
  };
}

/**
 * `scrub` replaces these secrets with marks, in keys and values at any depth. It also changes any mark that it left
 * earlier. So code that refuses whatever `scrub` would change can never write a mark to a target in place of a
 * secret.
 */
export function createRedaction(
  secrets: readonly Secret[],
  writeCredentials: readonly (JsonObject | undefined)[],
  hash: (text: string) => string,
): { scrub: Scrub; scrubObserved: ScrubObserved } {
  const mark = (text: string) => `${REDACTED}#${hash(text).slice(0, TAG_LENGTH)}`;
  const isWord = ({ text, isNamed }: Secret) =>
    isNamed && text.length >= MIN_LENGTH_AS_A_WORD && text.length < MIN_SECRET_LENGTH;
  const known = [
    MARK,
    patternOfSecrets(
      secrets.map(({ text }) => text),
      MIN_SECRET_LENGTH,
    ).source,
    ...patternOfWords(secrets.filter(isWord).map(({ text }) => text)),
  ];
  const { headers, schemes } = shapesOf(writeCredentials);
  const shaped = [...new Set(schemes)].map((scheme) => `(?<=\\b${scheme})${TOKEN}`);
  const ofKnown = new RegExp(known.join('|'), 'g');
  const ofKnownOrShaped = new RegExp([...known, ...shaped].join('|'), 'g');

  const clean = (text: string) => text.replace(ofKnown, mark);
  function scrubObserved(value: Json, removed?: Removed): Json {
    const remove = (secret: string) => {
      const left = mark(secret);
      removed?.set(left, secret);
      return left;
    };
    return replaceIn(value, (text, key) =>
      headers.has(key.toLowerCase()) && /^([A-Za-z]+ )?\S{16,}$/.test(text)
        ? text.replace(/\S+$/, remove)
        : text.replace(ofKnownOrShaped, remove),
    );
  }
  return {
    scrub: (value) => replaceIn(value, clean) as typeof value,
    scrubObserved,
  };
}
