// Chooses the fields of a record that an approval depends on. One that moves by itself would make it stale.
import type { Json } from '@countersign/core';
import { textOf, type ApiDocument } from './document.ts';
import { isReadOnly, propertiesOf, shapeOf, typesOf, variantsOf } from './shape.ts';

const MAX_FIELDS = 20;
const MAX_VITAL_FIELDS = 200;
const MAX_DEPTH = 3;

/** These say which record it is, how far it has come, and how much money it is about. */
const TELLING =
  /^(id|uuid|sha|number|name|login|slug|title|email|version|revision|state|status|currency|deleted|archived|merged|paid|captured|refunded|draft)$|(^|_)(amount|price|cents)(_|$)|^total$/;
const IDENTIFYING = /^(id|uuid|sha|name|login|slug)$/;
const MOVING =
  /(^|_)(updated|modified|last|seen|accessed|count|views|etag|timestamp|now|uptime|elapsed|remaining|ttl|request_id|trace_id)(_|$)/;
const SECRET = /(^|_)(token|secret|password)s?(_|$)|(api|private)_key/;
/** A signed link is another one each time. */
const MOVING_FORMATS = /^(date-time|unix-time|uri|url)$/;
const ENVELOPE = /^(data|result|attributes|properties|items|results|values?)$/;

const wordsOf = (name: string) => name.replace(/(?<=[a-z\d])(?=[A-Z])|-/g, '_').toLowerCase();

/** The schemas of what is sent to a record: by this operation, and by any. */
export interface Writes {
  readonly sent: readonly Json[];
  readonly writable: readonly Json[];
}

/** `bind` takes a list item by item, so a list has the fields of its items. */
function fieldsOf(document: ApiDocument, schema: Json | undefined): Map<string, Json> {
  const items = variantsOf(document, schema).map(({ keywords }) => keywords.items);
  return new Map([schema, ...items].flatMap((one) => [...propertiesOf(document, one)]));
}

/** What the bodies send under each name. A body such as `{ order: { note } }` also sends what is in its one field. */
export function fieldsSentIn(document: ApiDocument, bodies: readonly Json[]): Map<string, Json[]> {
  const sent = new Map<string, Json[]>();
  for (const body of bodies) {
    const fields = [...fieldsOf(document, body)];
    const inner = fields.length === 1 ? fieldsOf(document, fields[0]?.[1]) : [];
    for (const [name, field] of [...fields, ...inner]) sent.set(name, [...(sent.get(name) ?? []), field]);
  }
  return sent;
}

interface Choice {
  readonly path: string;
  /** Whether it is kept however many fields there are. */
  readonly isVital: boolean;
}

/** `telling` is narrower inside another record, such as an issue's author, which only has to be the same one. */
function choose(
  document: ApiDocument,
  schema: Json | undefined,
  writes: Writes,
  depth: number,
  telling: RegExp,
): Choice[] {
  const keywordsOf = (field: Json) => shapeOf(document, field).keywords;
  const isRecord = (field: Json) => fieldsOf(document, field).size > 0;
  const moves = (name: string, field: Json) =>
    MOVING.test(wordsOf(name)) || MOVING_FORMATS.test(textOf(keywordsOf(field).format) ?? '');
  const fields = [...fieldsOf(document, schema)].filter(([name, field]) => {
    const { writeOnly, format } = keywordsOf(field);
    return (
      /^[^.?]+$/.test(name) && writeOnly !== true && format !== 'password' && !SECRET.test(wordsOf(name))
    );
  });
  const [sent, writable] = [fieldsSentIn(document, writes.sent), fieldsSentIn(document, writes.writable)];
  const marksReadOnly = telling === TELLING && fields.some(([, field]) => isReadOnly(document, field));
  const hasIdentity = fields.some(([name]) => IDENTIFYING.test(name));
  const hasOneRecord = fields.filter(([, field]) => isRecord(field)).length === 1;

  const chosen = fields.flatMap(([name, field]): Choice[] => {
    const canBeSet = !isReadOnly(document, field);
    const isSent = canBeSet && sent.has(name);
    const isSetByPeople = canBeSet && (marksReadOnly || writable.has(name));
    if (!isRecord(field)) {
      const isTelling = telling.test(wordsOf(name)) && !typesOf(document, field).has('object');
      const isKept = isSent || (!moves(name, field) && (isSetByPeople || isTelling));
      return isKept ? [{ path: name, isVital: isSent || isTelling }] : [];
    }
    const isEnvelope = ENVELOPE.test(name)
      ? !hasIdentity || name === 'attributes'
      : !hasIdentity && hasOneRecord;
    if (!isEnvelope && !isSent && !isSetByPeople) return [];
    const inside = isEnvelope
      ? { sent: sent.get(name) ?? writes.sent, writable: writable.get(name) ?? writes.writable }
      : { sent: sent.get(name) ?? [], writable: writable.get(name) ?? [] };
    const inner =
      depth < MAX_DEPTH ? choose(document, field, inside, depth + 1, isEnvelope ? telling : IDENTIFYING) : [];
    if (inner.length === 0 && isSent) return [{ path: name, isVital: true }];
    return inner.map(({ path, isVital }) => ({
      path: `${name}.${path}`,
      isVital: isVital && (isSent || isEnvelope),
    }));
  });
  if (chosen.length > 0) return chosen;
  const still = fields.filter(([name, field]) => !moves(name, field) && !isRecord(field));
  return still.map(([path]) => ({ path, isVital: false }));
}

/** Each is optional, since APIs leave out fields that their documents require. Empty if the document cannot tell. */
export function boundFieldsOf(document: ApiDocument, schema: Json | undefined, writes: Writes): string[] {
  return choose(document, schema, writes, 1, TELLING)
    .toSorted((left, right) => Number(right.isVital) - Number(left.isVital))
    .filter(({ isVital }, index) => index < (isVital ? MAX_VITAL_FIELDS : MAX_FIELDS))
    .map(({ path }) => `${path}?`);
}
