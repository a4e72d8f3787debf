import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { hashJson } from '@countersign/core';
import { untilAborted } from '@countersign/process';
import pg from 'pg';
import type { Call, OpenContext } from '../connector.ts';
import { CONCURRENT_CALLS, poolSizeFor } from '../limits.ts';
import { parseSizeBytes } from '../size.ts';
import { Parameters } from './parameters.ts';
import { runStatement, type JsonReading, type Query, type Rows } from './rows.ts';
import { DATABASE_URL, URL_RULE, type PostgresCredential, type PostgresSettings } from './schema.ts';

const DEFAULT_PORT = 5432;
const LOOPBACK = new Set(['localhost', '127.0.0.1', '::1']);

type Mode = 'READ ONLY' | 'ISOLATION LEVEL READ COMMITTED' | 'ISOLATION LEVEL SERIALIZABLE';

export interface Transaction {
  /** For configured SQL, whose parameters are sent as their types require. */
  run(statement: Query, reading?: JsonReading): Promise<Rows>;
  /** For our own SQL, whose parameters are text. */
  query(statement: Query): Promise<Rows>;
  /** For our own SQL that takes and gives nothing. */
  execute(sql: string): Promise<unknown>;
  /** Without this, the transaction is rolled back. */
  commit(): Promise<unknown>;
}

export interface Database {
  readonly address: string;
  transact<Value>(
    mode: Mode,
    call: Call<PostgresCredential>,
    work: (transaction: Transaction) => Promise<Value>,
  ): Promise<Value>;
  close(): Promise<void>;
}

export class MissingCredentialError extends Error {}

/** The five-character code of an error that the server itself reported. */
export const sqlStateOf = (error: unknown): string | undefined =>
  error instanceof pg.DatabaseError ? error.code : undefined;

async function connectionConfig(settings: PostgresSettings, { folder, timeoutMs }: OpenContext) {
  if (!DATABASE_URL.test(settings.url) || !URL.canParse(settings.url)) {
    throw new Error(`The connection's url cannot be used. ${URL_RULE}`);
  }
  const url = new URL(settings.url);
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const ca = settings.ca_file === undefined ? undefined : await readFile(resolve(folder, settings.ca_file));
  const tls = settings.tls ?? (ca !== undefined || !LOOPBACK.has(host));
  return {
    host,
    port: Number(url.port || DEFAULT_PORT),
    database: decodeURIComponent(url.pathname.slice(1)),
    ssl: tls && { ca, rejectUnauthorized: true },
    application_name: 'countersign',
    connectionTimeoutMillis: timeoutMs,
    max: poolSizeFor(CONCURRENT_CALLS.postgres),
  } satisfies pg.PoolConfig;
}

async function connectionFrom(pool: pg.Pool, signal: AbortSignal): Promise<pg.PoolClient> {
  signal.throwIfAborted();
  const connecting = pool.connect();
  try {
    return await untilAborted(signal, () => connecting);
  } catch (error) {
    // A pool cannot be told that we have stopped waiting.
    connecting.then(
      (client) => client.release(),
      () => undefined,
    );
    throw error;
  }
}

export async function openDatabase(settings: PostgresSettings, context: OpenContext): Promise<Database> {
  const config = await connectionConfig(settings, context);
  const maxReplyBytes = parseSizeBytes(settings.max_reply);
  const parameters = new Parameters();
  const pools = new Map<string, pg.Pool>();
  // These settings make values read the same under every role, and free the locks of an executor that has
  // vanished.
  const localSettings = `
    SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO, YMD'; SET LOCAL IntervalStyle = 'iso_8601';
    SET LOCAL extra_float_digits = 1; SET LOCAL bytea_output = 'hex';
    SET LOCAL statement_timeout = ${context.timeoutMs};
    SET LOCAL idle_in_transaction_session_timeout = ${context.timeoutMs}`;

  function poolFor(credential: PostgresCredential | undefined): pg.Pool {
    // Without a credential, the driver would use the service's own `PGUSER` and `PGPASSWORD`.
    if (credential === undefined)
      throw new MissingCredentialError('The connection has no credential for this step.');
    const id = hashJson(credential);
    let pool = pools.get(id);
    if (pool === undefined) {
      // The pool of a password that was rotated finishes its work, and its connections close once they are idle.
      for (const [other, { totalCount, waitingCount }] of pools)
        if (totalCount + waitingCount === 0) pools.delete(other);
      pool = new pg.Pool({ ...config, user: credential.user, password: () => credential.password ?? '' });
      // A broken connection also fails the query that uses it, which is where it is dealt with.
      pool.on('error', () => undefined).on('connect', (client) => client.on('error', () => undefined));
      pools.set(id, pool);
    }
    return pool;
  }

  return {
    address: settings.url,
    async transact(mode, { credential, signal, room }, work) {
      // A write must not wait while it holds locks.
      const roomForRows = mode === 'READ ONLY' ? room : undefined;
      const client = await connectionFrom(poolFor(credential), signal);
      const execute = (sql: string) => untilAborted(signal, () => client.query(sql));
      const state = { committed: false, reusable: true };
      try {
        await execute(`BEGIN ${mode}; ${localSettings}`);
        return await work({
          execute,
          query: (statement) => untilAborted(signal, () => runStatement(client, statement, maxReplyBytes)),
          async run(statement, reading) {
            const params = await untilAborted(signal, () => parameters.encode(client, statement));
            const encoded = { sql: statement.sql, params };
            return untilAborted(signal, () =>
              runStatement(client, encoded, maxReplyBytes, reading, roomForRows),
            );
          },
          commit: () => execute('COMMIT').then(() => (state.committed = true)),
        });
      } catch (error) {
        state.reusable = sqlStateOf(error) !== undefined;
        throw error;
      } finally {
        // A connection that may still be busy is dropped instead, which rolls back too.
        if (state.reusable && !state.committed)
          await execute('ROLLBACK').catch(() => (state.reusable = false));
        client.release(!state.reusable);
      }
    },
    async close() {
      await Promise.all([...pools.values()].filter((pool) => !pool.ending).map((pool) => pool.end()));
    },
  };
}
