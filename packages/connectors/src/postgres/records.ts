import type { Json } from '@countersign/core';
import type { Finding, Send } from '../connector.ts';
import type { Database, Transaction } from './database.ts';
import type { PostgresCredential } from './schema.ts';

type KeyedCall = Pick<Send<PostgresCredential>, 'key' | 'credential' | 'signal'>;

/**
 * One row for each key, never changed. A write inserts `done` in its own transaction and `settle` inserts
 * `never`, so the primary key lets exactly one of them win, however late the write's commit arrives.
 */
export class WriteRecords {
  /** Quoted, for use in SQL. */
  readonly table: string;
  readonly #database: Database;
  #exists = false;

  constructor(database: Database, table: string) {
    this.#database = database;
    this.table = table.replace(/\w+/g, '"$&"');
  }

  async find(send: KeyedCall): Promise<Finding> {
    await this.#create(send);
    return this.#database.transact('READ ONLY', send, (transaction) => this.#read(transaction, send.key));
  }

  async recordDone(transaction: Transaction, key: string, result: Json): Promise<void> {
    const sql = `INSERT INTO ${this.table} (key, outcome, result) VALUES ($1, 'done', $2)`;
    await transaction.query({ sql, params: [key, JSON.stringify(result)] });
  }

  async settle(send: KeyedCall): Promise<Finding> {
    await this.#create(send);
    return this.#database.transact('ISOLATION LEVEL READ COMMITTED', send, async (transaction) => {
      const sql = `INSERT INTO ${this.table} (key, outcome) VALUES ($1, 'never') ON CONFLICT DO NOTHING`;
      await transaction.query({ sql, params: [send.key] });
      const finding = await this.#read(transaction, send.key);
      await transaction.commit();
      return finding;
    });
  }

  async #read(transaction: Transaction, key: string): Promise<Finding> {
    const sql = `SELECT outcome, result FROM ${this.table} WHERE key = $1`;
    const [row] = (await transaction.query({ sql, params: [key] })).rows;
    if (row === undefined) return { outcome: 'unknown' };
    if (row.outcome !== 'done') return { outcome: 'never' };
    return {
      outcome: 'done',
      result: typeof row.result === 'string' ? (JSON.parse(row.result) as Json) : null,
    };
  }

  async #create(send: KeyedCall): Promise<void> {
    if (this.#exists) return;
    await this.#database.transact('ISOLATION LEVEL READ COMMITTED', send, async (transaction) => {
      // IF NOT EXISTS is not safe in a race, and needs the right to create even when there is nothing to do.
      const { rows } = await transaction.query({
        sql: 'SELECT to_regclass($1) IS NOT NULL AS found, pg_advisory_xact_lock(hashtext($1))',
        params: [this.table],
      });
      if (rows[0]?.found === true) return;
      await transaction.execute(`CREATE TABLE IF NOT EXISTS ${this.table} (
        key text PRIMARY KEY, outcome text NOT NULL, result text, recorded_at timestamptz NOT NULL DEFAULT now())`);
      await transaction.commit();
    });
    this.#exists = true;
  }
}
