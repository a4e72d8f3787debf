import { hashJson, sha256, type JsonObject } from '@countersign/core';
import type { BoundObservation } from '../connector.ts';
import { sqlStateOf, type Transaction } from './database.ts';
import { withoutSemicolon } from './sql.ts';
import type { PostgresRequest } from './schema.ts';

type Fingerprint = { readonly count: number; readonly columns: Readonly<Record<string, string>> };

/** An observation to repeat inside the write's transaction, and what it must give. */
export type Recheck = Pick<PostgresRequest, 'sql' | 'params'> & Fingerprint;

/** PostgreSQL cannot lock through grouping or outer joins, or without the right to update. */
const CANNOT_LOCK = /^(0A|42)/;

/**
 * Columns go by a hash of their name. Secrets are removed from the tag, and a column may be named like the secret
 * role.
 */
const idOf = (column: string): string => sha256(column).slice(0, 16);

/** A hash for each column, so that those outside `bind` can be left out once it is known. */
function fingerprintOf(rows: readonly JsonObject[]): Fingerprint {
  const names = Object.keys(rows[0] ?? {});
  const columns = Object.fromEntries(
    names.map((name) => [idOf(name), hashJson(rows.map((row) => row[name]))]),
  );
  return { count: rows.length, columns };
}

export const tagOf = (rows: readonly JsonObject[]): string => JSON.stringify(fingerprintOf(rows));

export function recheckOf({ request, tag, bind, value }: BoundObservation): Recheck {
  if (tag === undefined) throw new Error('An observation of the database cannot be repeated in the write.');
  const { sql, params } = request as PostgresRequest;
  const { count, columns } = JSON.parse(tag) as Fingerprint;
  const boundIds = bind?.map((path) => idOf(path.split('.', 1)[0] ?? path));
  // Any column may be the reason why a row counts as absent.
  if (value === null || !boundIds?.every((id) => id in columns)) {
    return { sql, params, count, columns };
  }
  const bound = Object.entries(columns).filter(([id]) => boundIds.includes(id));
  return { sql, params, count, columns: Object.fromEntries(bound) };
}

/**
 * Serializable isolation protects only against other serializable transactions. Locking the rows protects against
 * all.
 */
async function lockRows(transaction: Transaction, { sql, params }: Recheck): Promise<void> {
  await transaction.execute('SAVEPOINT locking');
  try {
    const locking = `SELECT 1 FROM (\n${withoutSemicolon(sql)}\n) AS observed FOR NO KEY UPDATE`;
    await transaction.run({ sql: locking, params });
  } catch (error) {
    if (!CANNOT_LOCK.test(sqlStateOf(error) ?? '')) throw error;
    await transaction.execute('ROLLBACK TO locking');
  }
}

export async function stillHolds(transaction: Transaction, recheck: Recheck): Promise<boolean> {
  await lockRows(transaction, recheck);
  const { count, columns } = fingerprintOf((await transaction.run(recheck)).rows);
  return (
    count === recheck.count && Object.entries(recheck.columns).every(([id, hash]) => columns[id] === hash)
  );
}
