import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@countersign/core';
import { failed } from '../answers.ts';
import type { Answer, Finding, Send } from '../connector.ts';
import { sqlStateOf, type Database, type Transaction } from './database.ts';
import { stillHolds, type Recheck } from './recheck.ts';
import type { Records } from './records.ts';
import { UnusableRows } from './rows.ts';
import type { PostgresCredential, Statement } from './type.ts';

const MAX_ATTEMPTS = 20;
const MAX_BACKOFF_MS = 1000;

/** A serialization failure or a deadlock: rolled back, and worth another try. */
const CONFLICT = /^40(001|P01)$/;
/** What a deferred constraint or trigger raises. Any other error from a commit leaves it in doubt. */
const COMMIT_REFUSED = /^(22|23|P0|40001|40P01)/;
const UNAUTHORIZED = /^(28|42501)/;
const UNAVAILABLE = /^(08|3D|53|57P)/;

class CommitInDoubt extends Error {}

export interface Writer {
  readonly database: Database;
  readonly records: Records;
  readonly timeoutMs: number;
}

/** For an error after which nothing was committed. The server's words can quote rows, so they are `detail`. */
export function refusalOf(error: unknown): Answer {
  if (error instanceof UnusableRows) return failed('target_refused', error.message);
  const state = sqlStateOf(error);
  const detail = messageOf(error);
  if (state === undefined || UNAVAILABLE.test(state)) {
    return { ...failed('target_unreachable', 'The database did not answer. Nothing was changed.'), detail };
  }
  const code = UNAUTHORIZED.test(state) ? 'target_unauthorized' : 'target_refused';
  return { ...failed(code, `The database refused the statement (SQLSTATE ${state}).`), detail };
}

function answerFrom(finding: Finding): Answer | undefined {
  if (finding.outcome === 'done') return finding;
  if (finding.outcome === 'unknown') return undefined;
  return failed('target_unreachable', 'The write did not commit, and is now barred from doing so.');
}

async function attempt(
  transaction: Transaction,
  statement: Statement,
  { key, precondition }: Send<PostgresCredential>,
  records: Records,
): Promise<Answer> {
  for (const recheck of (precondition ?? []) as readonly Recheck[]) {
    if (!(await stillHolds(transaction, recheck))) {
      return { outcome: 'stale', message: 'The rows changed after they were checked.' };
    }
  }
  const { rows, count } = await transaction.run(statement);
  if (statement.rows === 'one' && count !== null && count !== 1) {
    return count === 0
      ? failed('not_found', 'The statement matched no row.')
      : failed('target_refused', 'The statement matched more than one row, and was rolled back.');
  }
  const result = statement.rows === 'one' ? (rows[0] ?? null) : { count, rows };
  await records.recordDone(transaction, key, result);
  await transaction.commit().catch((error: unknown) => {
    throw COMMIT_REFUSED.test(sqlStateOf(error) ?? '') ? error : new CommitInDoubt(messageOf(error));
  });
  return { outcome: 'done', result };
}

async function attemptThroughConflicts(
  statement: Statement,
  send: Send<PostgresCredential>,
  { database, records, timeoutMs }: Writer,
): Promise<Answer> {
  const deadlineMs = performance.now() + timeoutMs;
  for (let attempts = 1; ; attempts++) {
    const startedAtMs = performance.now();
    try {
      const earlier = answerFrom(await records.find(send));
      if (earlier) return earlier;
      return await database.transact('ISOLATION LEVEL SERIALIZABLE', send, (transaction) =>
        attempt(transaction, statement, send, records),
      );
    } catch (error) {
      if (error instanceof CommitInDoubt) {
        return { outcome: 'unknown', message: 'The answer to the commit was lost.', detail: error.message };
      }
      const mayRetry = attempts < MAX_ATTEMPTS && performance.now() < deadlineMs;
      if (!mayRetry || !CONFLICT.test(sqlStateOf(error) ?? '')) return refusalOf(error);
      // Rivals only miss each other if the pause is long next to a transaction, however slow those are.
      await sleep(Math.random() * Math.min(attempts * (performance.now() - startedAtMs), MAX_BACKOFF_MS));
    }
  }
}

export async function write(
  statement: Statement,
  send: Send<PostgresCredential>,
  writer: Writer,
): Promise<Answer> {
  const answer = await attemptThroughConflicts(statement, send, writer);
  if (answer.outcome === 'done' || (answer.outcome === 'failed' && answer.code === 'target_unreachable')) {
    return answer;
  }
  // What moved the rows, or broke a constraint, may be an earlier sending of this very write.
  const finding = answer.outcome === 'unknown' ? writer.records.settle(send) : writer.records.find(send);
  return (await finding.then(answerFrom, () => undefined)) ?? answer;
}
