import {
  countValues,
  isExactNumber,
  parseJson,
  parseReplyJson,
  WEIGHT_OF_VALUE,
  type Json,
  type JsonObject,
} from '@countersign/core';
import pg from 'pg';
import { LastingError } from '../answers.ts';
import { pauseUntilFree, type ReplyRoom } from '../reply-room.ts';
import { maxValuesWithin, tooManyValues } from '../size.ts';

/** What a statement takes or gave cannot be used. Its message holds no data. */
export class UnusableRowsError extends LastingError {}

export interface Query {
  readonly sql: string;
  readonly params: readonly Json[];
}

export interface Rows {
  readonly rows: readonly JsonObject[];
  /** How many rows were read or changed, or null where PostgreSQL does not say. */
  readonly count: number | null;
}

/**
 * JSON null reads like NULL, and a long number arrives as a string. Neither can be written back as it was,
 * so `exact` refuses both, for values that an undo may use.
 */
export type JsonReading = 'exact' | 'lenient';

type Parser = (text: string) => Json;
type RawRow = readonly (string | null)[];

const { BOOL, INT2, INT4, FLOAT4, FLOAT8, JSON: JSON_TEXT, JSONB } = pg.types.builtins;
const JSON_TYPES: readonly number[] = [JSON_TEXT, JSONB];
/** Arrays of boolean, smallint, integer, text, varchar, bigint and uuid, which the driver reads exactly. */
const EXACT_ARRAYS = [1000, 1005, 1007, 1009, 1015, 1016, 2951];

const parseFloatOrText: Parser = (text) => (isExactNumber(text) && text !== '-0' ? Number(text) : text);
const driverParser = pg.types.getTypeParser as (type: number) => Parser;

/** An array that does not start at 1 begins with its bounds, which a list cannot hold. */
const arrayParser =
  (type: number): Parser =>
  (text) =>
    text.startsWith('[') ? text : driverParser(type)(text);

/** Every other type stays PostgreSQL's own text, so bigint, numeric and timestamps lose nothing. */
const PARSERS = new Map<number, Parser>([
  ...[BOOL, INT2, INT4].map((type) => [type, driverParser(type)] as const),
  ...EXACT_ARRAYS.map((type) => [type, arrayParser(type)] as const),
  [FLOAT4, parseFloatOrText],
  [FLOAT8, parseFloatOrText],
]);

export const isJsonType = (type: number): boolean => JSON_TYPES.includes(type);

/** `runStatement` has counted its values. */
function parseJsonCell(text: string, name: string, reading: JsonReading): Json {
  try {
    const value = reading === 'exact' ? parseJson(text, Infinity) : parseReplyJson(text, Infinity);
    if (value !== null || reading === 'lenient') return value;
  } catch {
    // The parser's message may quote a key, and the agent reads ours.
  }
  throw new UnusableRowsError(
    `The column "${name}" holds JSON that cannot be read exactly, such as a long number or a bare null. Cast it to text.`,
  );
}

function parseCell(text: string | null, { name, dataTypeID }: pg.FieldDef, reading: JsonReading): Json {
  if (text === null) return null;
  if (isJsonType(dataTypeID)) return parseJsonCell(text, name, reading);
  return PARSERS.get(dataTypeID)?.(text) ?? text;
}

function parseRows(
  raw: readonly RawRow[],
  fields: readonly pg.FieldDef[],
  reading: JsonReading,
): JsonObject[] {
  if (new Set(fields.map(({ name }) => name)).size < fields.length) {
    throw new UnusableRowsError('Two columns of the statement have one name. Rename one with AS.');
  }
  return raw.map((row) =>
    Object.fromEntries(
      fields.map((field, index) => [field.name, parseCell(row[index] ?? null, field, reading)]),
    ),
  );
}

/** The row itself, and each cell. A cell that is parsed may hold many. */
const countValuesIn = (row: RawRow, fields: readonly pg.FieldDef[]): number =>
  fields.reduce((sum, { dataTypeID: type }, index) => {
    const isParsed = isJsonType(type) || EXACT_ARRAYS.includes(type);
    return sum + (isParsed ? countValues(row[index] ?? '') : 1);
  }, 1);

/** Runs one statement, and stops keeping its rows once they pass a bound. */
export async function runStatement(
  client: pg.Client,
  { sql, params }: Query,
  maxReplyBytes: number,
  reading: JsonReading = 'exact',
  room?: ReplyRoom,
): Promise<Rows> {
  let [receivedBytes, valueCount] = [0, 0];
  const weight = () => receivedBytes + WEIGHT_OF_VALUE * valueCount;
  const raw: RawRow[] = [];
  const config = {
    text: sql,
    values: [...params],
    rowMode: 'array',
    // Even without parameters, since this protocol refuses a second statement.
    queryMode: 'extended',
    types: { getTypeParser: () => (text: string) => text },
  };
  const { fields, rowCount } = await new Promise<pg.ResultBuilder>((resolve, reject) => {
    const refuse = (fault: string) => reject(new UnusableRowsError(fault));
    const query = new pg.Query<(string | null)[]>(config);
    query.on('row', (row, result) => {
      receivedBytes += row.reduce((sum, cell) => sum + Buffer.byteLength(cell ?? '') + 1, 1);
      valueCount += countValuesIn(row, result?.fields ?? []);
      if (receivedBytes > maxReplyBytes)
        refuse("The statement returned more than the connection's max_reply.");
      else if (valueCount > maxValuesWithin(maxReplyBytes))
        refuse(`The statement's reply ${tooManyValues(maxReplyBytes)}.`);
      else raw.push(row);
      if (room) pauseUntilFree(client.connection.stream, room, weight());
    });
    query.on('error', reject);
    query.on('end', resolve);
    client.query(query);
  });
  await room?.whenParsable(weight());
  room?.add(weight());
  return { rows: parseRows(raw, fields, reading), count: rowCount };
}
