import { InputError, messageOf } from '../errors.ts';
import type { Json } from './json.ts';

export const MAX_JSON_DEPTH = 64;

const TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|-?\d[\d.eE+-]*|[{}[\]]/g;

const excerpt = (text: string) => (text.length > 60 ? `${text.slice(0, 60)}…` : text);

const digitsOf = (text: string) => /[1-9](?:\d*[1-9])?/.exec(text.replace(/[eE].*|\./g, ''))?.[0];

/** Whether a JavaScript number holds this decimal literal without rounding it. */
export function isExactNumber(literal: string): boolean {
  const value = Number(literal);
  if (!(Math.abs(value) <= Number.MAX_SAFE_INTEGER)) return false;
  return String(value) === literal || digitsOf(literal) === digitsOf(String(value));
}

/** Parses JSON, but refuses whatever another reader could take to mean something else. */
export function parseJson(text: string): Json {
  let value: Json;
  try {
    value = JSON.parse(text) as Json;
  } catch (error) {
    // The engine's message may quote the text, which can be private.
    throw new InputError(`This is not valid JSON: ${messageOf(error).replace(/, (\.\.\.)?".*/s, '')}.`);
  }
  const keysByDepth: (Set<string> | undefined)[] = [];
  let lastKey = '';
  // `matchAll` would compile the pattern anew for each text.
  TOKEN.lastIndex = 0;
  for (let match; (match = TOKEN.exec(text));) {
    const { 0: token, 1: quoted, 2: colon } = match;
    if (quoted !== undefined) {
      if (!colon) continue;
      const key = quoted.includes('\\') ? (JSON.parse(quoted) as string) : quoted.slice(1, -1);
      const keys = keysByDepth.at(-1);
      if (keys?.has(key))
        throw new InputError(`The key ${excerpt(quoted)} appears twice in one JSON object.`);
      keys?.add(key);
      lastKey = quoted;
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
  }
  return value;
}

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

/** For a target's replies. A number that JavaScript would round arrives as a string of the very same digits. */
export const parseReplyJson = (text: string): Json =>
  parseJson(
    text.replace(TOKEN, (token) => (NUMBER.test(token) && !isExactNumber(token) ? `"${token}"` : token)),
  );
