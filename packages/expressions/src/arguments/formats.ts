import type { Format } from 'ajv';
import { fullFormats } from 'ajv-formats/dist/formats.js';

/** The library's checks are backtracking patterns, so they see only text of a length that is plausible. */
const MAX_FORMATTED_CHARS = 2048;

/** A `data:` address can be long, and these two patterns offer one way forward at each character. */
const UNBOUNDED = ['uri', 'uri-reference'];

/** Names that schema generators emit as hints. Any other unknown name is taken for a misspelling. */
const HINTS =
  /^(x-.+|u?int\d*|decimal|iri(-reference)?|idn-(email|hostname)|(\w+-)?path|uuid\d|base64(url)?)$/;

function bounded(format: Format): Format {
  const isDefinition = typeof format === 'object' && !(format instanceof RegExp);
  if (format === true || (isDefinition && format.type === 'number')) return format;
  const check = (isDefinition ? format.validate : format) as RegExp | ((text: string) => boolean);
  return (text: string) =>
    text.length <= MAX_FORMATTED_CHARS && (check instanceof RegExp ? check.test(text) : check(text));
}

export const formats: Readonly<Record<string, Format>> = {
  ...Object.fromEntries(
    Object.entries(fullFormats).map(([name, format]) => [
      name,
      UNBOUNDED.includes(name) ? format : bounded(format),
    ]),
  ),
  // The library's pattern is slow even on short text.
  url: (text: string) => /^(https?|ftp):\/\/\S+$/i.test(text) && URL.canParse(text),
  // The library's pattern accepts any text that has one valid line.
  byte: (text: string) => text.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(text),
};

export const isKnownFormat = (name: string): boolean => Object.hasOwn(formats, name) || HINTS.test(name);
