import { isJsonArray, type Json } from '@countersign/core';
import type pg from 'pg';
import { isJsonType, UnusableRowsError, type Query } from './rows.ts';

/** What a type is made of, once domains are seen through. */
interface Shape {
  readonly isArray: boolean;
  readonly holdsJson: boolean;
}

/** The type itself, then the base of each domain and the element of each array. */
const LAYERS = `
  WITH RECURSIVE layers AS (
    SELECT oid, typcategory, typbasetype, typelem FROM pg_catalog.pg_type WHERE oid = $1
    UNION
    SELECT t.oid, t.typcategory, t.typbasetype, t.typelem
    FROM layers JOIN pg_catalog.pg_type AS t ON t.oid IN (layers.typbasetype, layers.typelem)
  ) SELECT oid, typcategory::text AS category FROM layers`;

/** The types that PostgreSQL infers for a statement's parameters. The driver has no call for this. */
function parameterTypesOf(client: pg.ClientBase, sql: string): Promise<readonly number[]> {
  return new Promise((resolve, reject) => {
    let types: readonly number[] = [];
    let stopListening = (): void => undefined;
    const onDescription = ({ dataTypeIDs }: { dataTypeIDs: number[] }) => (types = dataTypeIDs);
    client.query({
      submit(connection: pg.Connection) {
        connection.once('parameterDescription', onDescription);
        stopListening = () => void connection.off('parameterDescription', onDescription);
        connection.parse({ name: '', text: sql, types: [] }, true);
        connection.describe({ type: 'S', name: '' }, true);
        connection.sync();
      },
      handleRowDescription: () => undefined,
      handleReadyForQuery: () => resolve(types),
      handleError(error: Error) {
        stopListening();
        reject(error);
      },
    });
  });
}

const asJson = (value: Json): Json => (value === null ? null : JSON.stringify(value));

function encoded(value: Json, { isArray, holdsJson }: Shape, index: number): Json {
  if (isArray) return holdsJson && isJsonArray(value) ? value.map(asJson) : value;
  if (holdsJson) return asJson(value);
  if (!isJsonArray(value)) return value;
  throw new UnusableRowsError(`$${index + 1} is given a list, but it is neither an array nor JSON.`);
}

/** The driver would send any list as an array and any string as it is, and JSON would read both as other values. */
export class Parameters {
  readonly #shapes = new Map<number, Shape>();

  async encode(client: pg.ClientBase, { sql, params }: Query): Promise<Json[]> {
    const types = params.length === 0 ? [] : await parameterTypesOf(client, sql);
    const values: Json[] = [];
    for (const [index, value] of params.entries()) {
      const type = types[index];
      values.push(type === undefined ? value : encoded(value, await this.#shapeOf(client, type), index));
    }
    return values;
  }

  async #shapeOf(client: pg.ClientBase, type: number): Promise<Shape> {
    let shape = this.#shapes.get(type);
    if (shape === undefined) {
      const { rows } = await client.query<{ oid: number; category: string }>(LAYERS, [type]);
      shape = {
        isArray: rows.some(({ category }) => category === 'A'),
        holdsJson: rows.some(({ oid }) => isJsonType(oid)),
      };
      this.#shapes.set(type, shape);
    }
    return shape;
  }
}
