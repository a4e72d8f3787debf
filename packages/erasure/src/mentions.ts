import { unescape } from 'node:querystring';
import { InputError, isJsonArray, isJsonObject, type Json } from '@countersign/core';

const MIN_NAME_LENGTH = 3;
/** A shorter number could as well be a stranger's amount, count or year. */
const MIN_NUMBER_LENGTH = 7;

/** One person or record, by any of the ways in which payloads name it. */
export interface Naming {
  /** Ids, addresses or names, wherever they stand as a whole. */
  readonly names?: readonly string[];
  /** Values that count only under this key, at any depth. */
  readonly fields?: readonly (readonly [key: string, value: string])[];
}

/** These scripts put no space around a name, so their letters do not make a Latin one longer. */
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]/u;
const LETTER = '[\\p{L}\\p{N}\\p{M}]';
/** What joins the parts of one id or address: `c-17` is not in `c-17-2`, nor `kim@a.com` in `jo.kim@a.com`. */
const JOINERS = '-_.@+';

/** Ids differ by case. Addresses, UUIDs and people's names do not. */
const ignoresCase = (name: string) => /[@\s]|^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(name);

function refuseVague(name: string): void {
  const isNumber = /^[\d.]+$/.test(name);
  if (name.length >= (isNumber ? MIN_NUMBER_LENGTH : MIN_NAME_LENGTH) && /[\p{L}\p{N}]/u.test(name)) return;
  throw new InputError(
    `The subject ${JSON.stringify(name)} is too short to tell from strangers' data. Name its field too, as in --field customer_id=17, or use --target.`,
  );
}

function patternOf(name: string): RegExp {
  refuseVague(name);
  const letter = UNSPACED.test(name) ? LETTER : `(?!${UNSPACED.source})${LETTER}`;
  // A form writes a space as a plus sign.
  const spelling = name.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&').replace(/\s+/g, '[\\s+]+');
  // An apostrophe continues a name before it (o'kim), and not after it (kim's).
  const whole = `(?<!${letter}[${JOINERS}']{0,2})${spelling}(?![${JOINERS}]{0,2}${letter})`;
  return new RegExp(whole, ignoresCase(name) ? 'iu' : 'u');
}

/** A text as it stands, and as it reads if it is part of a URL or of JSON. */
function readingsOf(text: string): string[] {
  const unquote = (quoted: string) =>
    quoted.replace(/\\(u[\da-fA-F]{4}|[nrt"\\/])/g, (escape) => JSON.parse(`"${escape}"`) as string);
  const once = unquote(text);
  const readings = [text, once, unquote(once), unescape(once)];
  // Only a query escapes its signs, and there a plus sign is a space.
  if (unescape(once) !== once) readings.push(unescape(once.replaceAll('+', ' ')));
  return [...new Set(readings)].map((reading) => reading.normalize());
}

/** A tool often answers with JSON inside a text. */
function jsonInside(text: string): Json {
  try {
    return /^\s*[{[]/.test(text) ? (JSON.parse(text) as Json) : null;
  } catch {
    return null;
  }
}

function isValue(found: Json, value: string): boolean {
  const spell = (text: string) => (ignoresCase(value) ? text.toLowerCase() : text).normalize();
  return (isJsonArray(found) ? found : [found]).some(
    (item) => (typeof item === 'string' || typeof item === 'number') && spell(String(item)) === spell(value),
  );
}

/** Returns a test of whether a payload names the subject. Throws if a name is too vague to erase by. */
export function mentionTestFor({ names = [], fields = [] }: Naming): (payload: Json) => boolean {
  const patterns = names.map((name) => patternOf(name.trim().normalize()));
  const blank = fields.find(([, value]) => value.trim() === '');
  if (blank) throw new InputError(`The field ${blank[0]} needs a value.`);
  const isIn = (text: string) =>
    patterns.length > 0 && readingsOf(text).some((reading) => patterns.some((one) => one.test(reading)));

  return (payload) => {
    // A list and not recursion, since JSON inside a text can be nested without bound.
    const unvisited = [payload];
    for (let value = unvisited.pop(); value !== undefined; value = unvisited.pop()) {
      if (isJsonArray(value)) for (const item of value) unvisited.push(item);
      else if (isJsonObject(value)) {
        for (const [key, item] of Object.entries(value)) {
          if (isIn(key) || fields.some((field) => field[0] === key && isValue(item, field[1]))) return true;
          unvisited.push(item);
        }
      } else if (typeof value === 'string' || typeof value === 'number') {
        if (isIn(String(value))) return true;
        if (typeof value === 'string' && fields.length > 0) unvisited.push(jsonInside(value));
      }
    }
    return false;
  };
}
