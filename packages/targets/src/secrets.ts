import { REDACTED, isJsonArray, isJsonObject, type Json, type JsonObject } from '@countersign/core';
import { unescaped, WRAPPED } from './decodings.ts';
import type { Found, LearnedSecrets } from './learned-secrets.ts';
import { isSecretName, isWord, MIN_SECRET_LENGTH, type Secret } from './secret-values.ts';
import { patternOfSecrets, patternOfWords } from './spellings.ts';

// The tag is a keyed hash of what was removed, so that two states never look equal through redaction.
const TAG_LENGTH = 12;
const MARK = `\\[redacted\\]#[0-9a-f]{${TAG_LENGTH}}`;
/** Few encoders escape a letter or a digit, so the patterns of secrets leave that out. */
const MAY_ESCAPE_A_LETTER = /(?:%|\\u00|&#x0*)(?:3\d|[46][1-9a-f]|[57][\da])|&#0*(?:[4-9]\d|1[0-2]\d);/i;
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

const matchesOf = (pattern: RegExp, text: string): Found[] =>
  [...text.matchAll(pattern)].map(({ index: start, 0: { length } }) => ({
    start,
    end: start + length,
    isReadToken: false,
  }));

/** Replaces what `pattern` matches and what was `found`, in one pass. Stretches that overlap are replaced as one. */
function replaceAll(
  text: string,
  pattern: RegExp,
  found: readonly Found[],
  replace: (secret: string, isReadToken: boolean) => string,
): string {
  if (found.length === 0) return text.replace(pattern, (secret) => replace(secret, false));
  const stretches: { start: number; end: number; isReadToken: boolean }[] = [];
  for (const next of [...found, ...matchesOf(pattern, text)].sort(
    (left, right) => left.start - right.start,
  )) {
    const last = stretches.at(-1);
    if (last && next.start < last.end) {
      last.end = Math.max(last.end, next.end);
      last.isReadToken ||= next.isReadToken;
    } else stretches.push({ ...next });
  }
  const pieces = stretches.map(
    ({ start, end, isReadToken }, index) =>
      text.slice(stretches[index - 1]?.end, start) + replace(text.slice(start, end), isReadToken),
  );
  return pieces.join('') + text.slice(stretches.at(-1)?.end);
}

/** The read tokens that were removed from one observed state, numbered in the order in which they were met. */
const tokenNumbers = new WeakMap<Removed, Map<string, number>>();

function numberOf(token: string, removed: Removed): number {
  const numbers = tokenNumbers.get(removed) ?? new Map<string, number>();
  const number = numbers.get(token) ?? numbers.size;
  tokenNumbers.set(removed, numbers.set(token, number));
  return number;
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
  learned?: Pick<LearnedSecrets, 'findIn'>,
): { scrub: Scrub; scrubObserved: ScrubObserved } {
  const mark = (text: string) => `${REDACTED}#${hash(text).slice(0, TAG_LENGTH)}`;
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

  function learnedIn(text: string): Found[] {
    const found = learned?.findIn(text) ?? [];
    const [plain] = MAY_ESCAPE_A_LETTER.test(text) || WRAPPED.test(text) ? unescaped(text) : [];
    if (!plain) return found;
    const hidden = [...matchesOf(ofKnown, plain.text), ...(learned?.findIn(plain.text) ?? [])];
    return found.concat(
      hidden.map(({ start, end, isReadToken }) => ({
        start: plain.placeOf(start, Math.floor),
        end: plain.placeOf(end, Math.ceil),
        isReadToken,
      })),
    );
  }

  const clean = (text: string) => replaceAll(text, ofKnown, learnedIn(text), mark);
  function scrubObserved(value: Json, removed: Removed = new Map()): Json {
    const remove = (secret: string, isReadToken: boolean) => {
      // Each process has its own read token and renews it, so a hash of an echoed one would make every proposal stale.
      const left = mark(isReadToken ? `read token ${numberOf(secret, removed)}` : secret);
      removed.set(left, secret);
      return left;
    };
    return replaceIn(value, (text, key) => {
      const found = learnedIn(text);
      if (!headers.has(key.toLowerCase()) || !/^([A-Za-z]+ )?\S{16,}$/.test(text))
        return replaceAll(text, ofKnownOrShaped, found, remove);
      return text.replace(/\S+$/, (secret) =>
        remove(
          secret,
          found.some(({ isReadToken }) => isReadToken),
        ),
      );
    });
  }
  return {
    scrub: (value) => replaceIn(value, clean) as typeof value,
    scrubObserved,
  };
}
