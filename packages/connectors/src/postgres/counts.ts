import { failed } from '../answers.ts';
import type { Answer } from '../connector.ts';
import type { Transaction } from './database.ts';
import type { Rows } from './rows.ts';
import { innerChangesOf, type InnerChange } from './sql.ts';
import type { Statement } from './schema.ts';

const SETTING = 'countersign.counts';

/**
 * PostgreSQL reports only the outer statement's count. So each change inside WITH is made to return its rows,
 * and one more item notes their numbers in a setting of the transaction. That item is an INSERT of nothing,
 * because only a change is sure to run when nothing reads it.
 */
function withCounting(sql: string, changes: readonly InnerChange[], table: string): string {
  // The changes are counted last to first, because PostgreSQL runs unread changes in that order.
  const lastFirst = changes.toReversed();
  const counts = lastFirst.map(({ name }) => `(SELECT count(*) FROM ${name})`).join(', ');
  const counting = `, countersign_counts AS (INSERT INTO ${table} (key, outcome) SELECT '', ''
    WHERE set_config('${SETTING}', concat_ws(',', ${counts}), true) IS NULL)`;
  return lastFirst.reduce(
    (text, { end, returnsRows }, index) =>
      `${text.slice(0, end)}${returnsRows ? '' : ' RETURNING 1'})${index === 0 ? counting : ''}${text.slice(end + 1)}`,
    sql,
  );
}

/** Runs a write. Under `rows: one`, `counts` has a number for each change in it, where PostgreSQL gives one. */
export async function runCounting(
  transaction: Transaction,
  { sql, params, rows }: Statement,
  recordsTable: string,
): Promise<Rows & { counts: number[] }> {
  const changes = rows === 'one' ? innerChangesOf(sql) : [];
  const ran = await transaction.run({ sql: withCounting(sql, changes, recordsTable), params });
  const outer = ran.count === null ? [] : [ran.count];
  if (changes.length === 0) return { counts: outer, ...ran };
  const noted = await transaction.query({ sql: 'SELECT current_setting($1) AS counts', params: [SETTING] });
  const notedCounts = noted.rows[0]?.counts as string;
  const inner = notedCounts.split(',').map(Number);
  return { counts: [...inner, ...outer], ...ran };
}

export function refusalForRowCounts(counts: readonly number[]): Answer | undefined {
  const subject = counts.length > 1 ? 'A part of the statement' : 'The statement';
  if (counts.some((count) => count > 1)) {
    return failed('target_refused', `${subject} matched more than one row, and it was rolled back.`);
  }
  return counts.includes(0)
    ? failed('not_found', `${subject} matched no row. Nothing was changed.`)
    : undefined;
}
