// Chooses the fields of a record that an approval depends on. One that moves by itself would make it stale.
import type { Json } from '@countersign/core';
import type { ApiDocument } from './document.ts';
import { propertiesOf, shapeOf, typesOf, variantsOf } from './shape.ts';

const MAX_FIELDS = 40;
const MAX_DEPTH = 3;

/** These say which record it is, how far it has come, and how much money it is about. */
const TELLING =
  /^(id|uuid|sha|number|name|login|slug|title|email|version|revision|state|status|currency|deleted|archived|merged|paid|captured|refunded|draft)$|(^|_)(amount|price|cents)(_|$)|^total$/;
const MOVING =
  /(^|_)(updated|modified|last|seen|accessed|count|views|etag|timestamp|now|uptime|elapsed|remaining|ttl|request_id|trace_id)(_|$)/;
const SECRET = /(^|_)(token|secret|password)s?(_|$)|(api|private)_key/;
/** A signed link is another one each time. */
const MOVING_FORMATS = /^(date-time|unix-time|uri|url)$/;
const ENVELOPE = /^(data|result|attributes|properties|items|results|values?)$/;

const wordsOf = (name: string) => name.replace(/(?<=[a-z\d])(?=[A-Z])|-/g, '_').toLowerCase();

interface Writes {
  /** The fields that this operation sends. */
  readonly sent: ReadonlySet<string>;
  /** The fields that any operation sends to the record. */
  readonly writable: ReadonlySet<string>;
}

/** `bind` takes a list item by item, so a list has the fields of its items. */
function fieldsOf(document: ApiDocument, schema: Json | undefined): Map<string, Json> {
  const items = variantsOf(document, schema).map(({ keywords }) => keywords.items);
  return new Map([schema, ...items].flatMap((one) => [...propertiesOf(document, one)]));
}

function choose(document: ApiDocument, schema: Json | undefined, writes: Writes, depth: number): string[] {
  const fields = [...fieldsOf(document, schema)].filter(([name]) => /^[^.?]+$/.test(name));
  const keywordsOf = (field: Json) => shapeOf(document, field).keywords;
  const marksReadOnly = fields.some(([, field]) => keywordsOf(field).readOnly === true);
  const isRecord = (field: Json) => fieldsOf(document, field).size > 0;
  const hasIdentity = fields.some(([name]) => name === 'id');
  const isOnlyRecord = fields.filter(([, field]) => isRecord(field)).length === 1;

  const chosen = fields.flatMap(([name, field]) => {
    const { readOnly, writeOnly, format } = keywordsOf(field);
    const words = wordsOf(name);
    if (writeOnly === true || format === 'password' || SECRET.test(words)) return [];
    const isSent = readOnly !== true && writes.sent.has(name);
    const isSetByPeople = readOnly !== true && (marksReadOnly || writes.writable.has(name));
    if (isRecord(field)) {
      const isEnvelope = !hasIdentity && (ENVELOPE.test(name) || isOnlyRecord);
      if (depth === MAX_DEPTH || !(isEnvelope || isSent || (isSetByPeople && depth === 1))) return [];
      const inner = choose(document, field, writes, depth + 1).map((path) => `${name}.${path}`);
      return inner.length === 0 && isSent ? [name] : inner;
    }
    const moves = MOVING.test(words) || (typeof format === 'string' && MOVING_FORMATS.test(format));
    const isPlain = !typesOf(document, field).has('object');
    return isSent || (!moves && (isSetByPeople || (isPlain && TELLING.test(words)))) ? [name] : [];
  });
  if (chosen.length > 0) return chosen;
  const isStill = ([name, field]: [string, Json]) =>
    !MOVING.test(wordsOf(name)) &&
    !SECRET.test(wordsOf(name)) &&
    !keywordsOf(field).format &&
    !isRecord(field);
  return fields.filter(isStill).map(([name]) => name);
}

/** Each is optional, since APIs leave out fields that their documents require. Empty if the document cannot tell. */
export function boundFieldsOf(document: ApiDocument, schema: Json | undefined, writes: Writes): string[] {
  const paths = choose(document, schema, writes, 1);
  const isSent = (path: string) => path.split('.').some((name) => writes.sent.has(name));
  const rankOf = (path: string) => (TELLING.test(wordsOf(path)) ? 0 : isSent(path) ? 1 : 2);
  return paths
    .toSorted((left, right) => rankOf(left) - rankOf(right))
    .filter((path, index) => index < MAX_FIELDS || isSent(path))
    .map((path) => `${path}?`);
}
