import { InputError, messageOf } from '../errors.ts';
import { forEachToken, hasMoreValuesThan, isColonNext } from './json-text.ts';
import type { Json } from './json.ts';

export const MAX_JSON_DEPTH = 64;
/** Memory and time go by values as much as by bytes: 4 MiB of `{},` would take 90 MB in each copy. */
export const MAX_JSON_VALUES = 250_000;

export class TooManyValuesError extends InputError {
  constructor(maxValues: number) {
    super(
      `JSON may hold at most ${maxValues.toLocaleString('en')} values. Each object, list, string, number, boolean and null is one.`,
    );
  }
}

const excerpt = (text: string) => (text.length > 60 ? `${text.slice(0, 60)}…` : text);

const digitsOf = (text: string) => /[1-9](?:\d*[1-9])?/.exec(text.replace(/[eE].*|\./g, ''))?.[0];

/** Whether a JavaScript number holds this decimal literal without rounding it. */
export function isExactNumber(literal: string): boolean {
  const value = Number(literal);
  if (!(Math.abs(value) <= Number.MAX_SAFE_INTEGER)) return false;
  return String(value) === literal || digitsOf(literal) === digitsOf(String(value));
}

function refuseAmbiguity(text: string): void {
  const keysByDepth: (Set<string> | undefined)[] = [];
  let lastKey = '';
  forEachToken(text, (token, end) => {
    if (token.startsWith('"')) {
      if (!isColonNext(text, end)) return;
      const key = token.includes('\\') ? (JSON.parse(token) as string) : token.slice(1, -1);
      const keys = keysByDepth.at(-1);
      if (keys?.has(key)) throw new InputError(`The key ${excerpt(token)} appears twice in one JSON object.`);
      keys?.add(key);
      lastKey = token;
    } else if (token === '{' || token === '[') {
      if (keysByDepth.push(token === '{' ? new Set() : undefined) > MAX_JSON_DEPTH) {
        throw new InputError(`JSON may be nested at most ${MAX_JSON_DEPTH} levels deep.`);
      }
    } else if (token === '}' || token === ']') {
      keysByDepth.pop();
    } else if (!isExactNumber(token)) {
      // The digits are not quoted: the sender's own parser may have rounded them, and they would name another record.
      throw new InputError(
        `JSON cannot carry the number${lastKey && ` after ${excerpt(lastKey)}`} exactly, and it may have been rounded already. Send its original digits as a string.`,
      );
    }
  });
}

function parseExactly(text: string): Json {
  let value: Json;
  try {
    value = JSON.parse(text) as Json;
  } catch (error) {
    // The engine's message may quote the text, which can be private.
    throw new InputError(`This is not valid JSON: ${messageOf(error).replace(/, (\.\.\.)?".*/s, '')}.`);
  }
  refuseAmbiguity(text);
  return value;
}

/**
 * Parses JSON, but refuses whatever another reader could take to mean something else. Its values are counted before
 * any is built.
 */
export function parseJson(text: string, maxValues = MAX_JSON_VALUES): Json {
  if (hasMoreValuesThan(maxValues, text)) throw new TooManyValuesError(maxValues);
  return parseExactly(text);
}

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

/** For a target's replies. A number that JavaScript would round arrives as a string of the very same digits. */
export function parseReplyJson(text: string, maxValues: number): Json {
  if (hasMoreValuesThan(maxValues, text)) throw new TooManyValuesError(maxValues);
  let [quoted, copiedTo] = ['', 0];
  forEachToken(text, (token, end) => {
    if (!NUMBER.test(token) || isExactNumber(token)) return;
    quoted += `${text.slice(copiedTo, end - token.length)}"${token}"`;
    copiedTo = end;
  });
  return parseExactly(quoted + text.slice(copiedTo));
}
