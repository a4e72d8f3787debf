import { parseJson, type Json, type JsonObject } from '@countersign/core';
import pg from 'pg';
import type { Statement } from './type.ts';

/** The statement ran, but what it gave cannot be used. Its message holds no data. */
export class UnusableRows extends Error {}

export interface Rows {
  readonly rows: readonly JsonObject[];
  /** How many rows were read or changed, or null where PostgreSQL does not say. */
  readonly count: number | null;
}

type Parser = (text: string) => Json;
type RawRow = readonly (string | null)[];

const { BOOL, INT2, INT4, FLOAT4, FLOAT8, JSON: JSON_TEXT, JSONB } = pg.types.builtins;
/** Arrays of boolean, smallint, integer, text, varchar, bigint and uuid, which the driver reads exactly. */
const EXACT_ARRAYS = [1000, 1005, 1007, 1009, 1015, 1016, 2951];

const parseFloatOrName: Parser = (text) => (Number.isFinite(Number(text)) ? Number(text) : text);
const driverParser = pg.types.getTypeParser as (type: number) => Parser;

/** Every other type stays PostgreSQL's own text, so bigint, numeric and timestamps lose nothing. */
const PARSERS = new Map<number, Parser>([
  ...[BOOL, INT2, INT4, ...EXACT_ARRAYS].map((type) => [type, driverParser(type)] as const),
  [FLOAT4, parseFloatOrName],
  [FLOAT8, parseFloatOrName],
  [JSON_TEXT, parseJson],
  [JSONB, parseJson],
]);

function parseCell(text: string | null, { name, dataTypeID }: pg.FieldDef): Json {
  const parse = PARSERS.get(dataTypeID);
  try {
    return text === null || parse === undefined ? text : parse(text);
  } catch {
    throw new UnusableRows(`The column "${name}" holds JSON that cannot be read exactly. Cast it to text.`);
  }
}

function parseRows(raw: readonly RawRow[], fields: readonly pg.FieldDef[]): JsonObject[] {
  if (new Set(fields.map(({ name }) => name)).size < fields.length) {
    throw new UnusableRows('Two columns of the statement have one name. Rename one with AS.');
  }
  return raw.map((row) =>
    Object.fromEntries(fields.map((field, index) => [field.name, parseCell(row[index] ?? null, field)])),
  );
}

/** Runs one statement, and stops keeping its rows once they pass the bound. */
export async function runStatement(
  client: pg.ClientBase,
  { sql, params }: Pick<Statement, 'sql' | 'params'>,
  maxReplyBytes: number,
): Promise<Rows> {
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
    let receivedBytes = 0;
    const query = new pg.Query<(string | null)[]>(config);
    query.on('row', (row) => {
      receivedBytes += row.reduce((sum, cell) => sum + Buffer.byteLength(cell ?? '') + 1, 1);
      if (receivedBytes <= maxReplyBytes) raw.push(row);
      else reject(new UnusableRows("The statement returned more than the connection's max_reply."));
    });
    query.on('error', reject);
    query.on('end', resolve);
    client.query(query);
  });
  return { rows: parseRows(raw, fields), count: rowCount };
}
