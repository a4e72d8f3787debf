import { isUuid, type Json } from '@countersign/core';
import type { Format } from 'ajv';
import { fullFormats } from 'ajv-formats/dist/formats.js';
import { parseTimestamp } from '../time.ts';
import { isHostname, isInternationalHostname } from './hostname.ts';
import { isUri, isUriReference } from './uri.ts';

/** The library's checks are backtracking patterns, so they see only text of a length that is plausible. */
const MAX_FORMATTED_CHARS = 2048;

/** Names that schema generators emit as hints. Any other unknown name is taken for a misspelling. */
const HINTS = /^(x-.+|u?int\d*|decimal|(\w+-)?path|base64(url)?)$/;

/** Pydantic names a version: `uuid4`. */
const UUID_FORMATS = ['uuid', ...[1, 2, 3, 4, 5, 6, 7, 8].map((version) => `uuid${version}`)];

export const isUuidFormat = (name: Json | undefined): boolean => UUID_FORMATS.includes(name as string);

const isDateTime = (text: string): boolean => parseTimestamp(text) !== undefined;

/** Replaces each non-ASCII letter, so that an international address can be checked as an ASCII one. */
const withLettersAs = (stand: string, text: string): string =>
  text.replace(/[^\p{ASCII}\p{C}\p{Z}]/gu, stand);

function isInternationalEmail(text: string): boolean {
  const at = text.lastIndexOf('@') + 1;
  const mailbox = `${withLettersAs('x', text.slice(0, at))}host.example`;
  return (fullFormats.email as RegExp).test(mailbox) && isInternationalHostname(text.slice(at));
}

function isRegex(text: string): boolean {
  try {
    return Boolean(new RegExp(text, 'u'));
  } catch {
    return false;
  }
}

function bounded(format: Format): Format {
  const isDefinition = typeof format === 'object' && !(format instanceof RegExp);
  if (format === true || (isDefinition && format.type === 'number')) return format;
  const check = (isDefinition ? format.validate : format) as RegExp | ((text: string) => boolean);
  return (text: string) =>
    text.length <= MAX_FORMATTED_CHARS && (check instanceof RegExp ? check.test(text) : check(text));
}

export const formats: Readonly<Record<string, Format>> = {
  ...Object.fromEntries(Object.entries(fullFormats).map(([name, format]) => [name, bounded(format)])),
  // The library also takes `urn:uuid:…`, a second spelling.
  ...Object.fromEntries(UUID_FORMATS.map((name) => [name, isUuid])),
  // Exactly what `timestamp()` reads, so that no rule fails on a value that the schema let in.
  'date-time': isDateTime,
  time: (text: string) => isDateTime(`2000-01-01T${text}`),
  hostname: isHostname,
  // The library's patterns take a port that is no number, and quotation marks.
  uri: isUri,
  'uri-reference': isUriReference,
  iri: (text: string) => isUri(withLettersAs('%20', text)),
  'iri-reference': (text: string) => isUriReference(withLettersAs('%20', text)),
  'idn-hostname': bounded(isInternationalHostname),
  'idn-email': bounded(isInternationalEmail),
  regex: bounded(isRegex),
  // The library's pattern is slow even on short text.
  url: (text: string) => /^(https?|ftp):\/\/\S+$/i.test(text) && URL.canParse(text),
  // The library's pattern accepts any text that has one valid line.
  byte: (text: string) => text.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(text),
};

export const isKnownFormat = (name: string): boolean => Object.hasOwn(formats, name) || HINTS.test(name);
