import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@countersign/core';
import { failed } from '../answers.ts';
import type { Answer, Finding, Send } from '../connector.ts';
import { answerToHoldBack, withSendGuard, type SendGuard } from '../send-guard.ts';
import { refusalForRowCounts, runCounting } from './counts.ts';
import { sqlStateOf, type Database, type Transaction } from './database.ts';
import { stillHolds, type Recheck } from './recheck.ts';
import type { WriteRecords } from './records.ts';
import { CONFLICT, answerToError } from './refusal.ts';
import type { PostgresCredential, Statement } from './schema.ts';

const MAX_ATTEMPTS = 20;
const MAX_BACKOFF_MS = 1000;

/**
 * Errors from a deferred constraint or trigger, or a conflict. After any other error, a commit may have succeeded.
 */
const COMMIT_REFUSED = /^(22|23|P0|40001|40P01)/;

class CommitUnknownError extends Error {}

export interface Writer {
  readonly database: Database;
  readonly records: WriteRecords;
  readonly timeoutMs: number;
}

/** A write with the environment's values filled in. */
export interface Change {
  readonly statement: Statement;
  readonly rechecks: readonly Recheck[];
}

function answerFrom(finding: Finding): Answer | undefined {
  if (finding.outcome === 'done') return finding;
  if (finding.outcome === 'unknown') return undefined;
  return failed('target_unreachable', 'The write did not commit, and is now barred from doing so.');
}

async function attempt(
  transaction: Transaction,
  { statement, rechecks }: Change,
  { key, beginSending }: { key: string; beginSending: SendGuard['beginSending'] },
  records: WriteRecords,
): Promise<Answer> {
  for (const recheck of rechecks) {
    if (!(await stillHolds(transaction, recheck))) {
      return { outcome: 'stale', message: 'The rows changed after they were checked.' };
    }
  }
  const { rows, count, counts } = await runCounting(transaction, statement, records.table);
  const refusal = statement.rows === 'one' && refusalForRowCounts(counts);
  if (refusal) return refusal;
  const result = statement.rows === 'one' ? (rows[0] ?? null) : { count, rows };
  await records.recordDone(transaction, key, result);
  beginSending();
  await transaction.commit().catch((error: unknown) => {
    throw COMMIT_REFUSED.test(sqlStateOf(error) ?? '') ? error : new CommitUnknownError(messageOf(error));
  });
  return { outcome: 'done', result };
}

/** Until its commit is sent, a write that is held back drops its connection, which rolls it back. */
function attemptOnce(
  change: Change,
  send: Send<PostgresCredential>,
  { database, records }: Writer,
): Promise<Answer> {
  const { key, credential } = send;
  return withSendGuard(send, async ({ signal, beginSending, isHeldBack }) => {
    try {
      const earlier = answerFrom(await records.find({ key, credential, signal }));
      if (earlier) return earlier;
      return await database.transact('ISOLATION LEVEL SERIALIZABLE', { credential, signal }, (transaction) =>
        attempt(transaction, change, { key, beginSending }, records),
      );
    } catch (error) {
      if (isHeldBack()) return answerToHoldBack();
      throw error;
    }
  });
}

async function attemptThroughConflicts(
  change: Change,
  send: Send<PostgresCredential>,
  writer: Writer,
): Promise<Answer> {
  const deadlineMs = performance.now() + writer.timeoutMs;
  for (let attempts = 1; ; attempts++) {
    const startedAtMs = performance.now();
    try {
      return await attemptOnce(change, send, writer);
    } catch (error) {
      if (error instanceof CommitUnknownError) {
        return { outcome: 'unknown', message: 'The answer to the commit was lost.', detail: error.message };
      }
      const mayRetry = attempts < MAX_ATTEMPTS && performance.now() < deadlineMs;
      if (!mayRetry || !CONFLICT.test(sqlStateOf(error) ?? '')) return answerToError(error);
      // Competing writes avoid each other only if the pause is long compared with a transaction, so it scales with
      // that.
      const pauseMs = Math.random() * Math.min(attempts * (performance.now() - startedAtMs), MAX_BACKOFF_MS);
      await sleep(pauseMs, undefined, { signal: send.holdBack }).catch(() => undefined);
    }
  }
}

export async function write(change: Change, send: Send<PostgresCredential>, writer: Writer): Promise<Answer> {
  const answer = await attemptThroughConflicts(change, send, writer);
  const isUnreachable =
    (answer.outcome === 'failed' || answer.outcome === 'deferred') && answer.code === 'target_unreachable';
  if (answer.outcome === 'done' || isUnreachable) return answer;
  // An earlier attempt at this same write may be what changed the rows or broke a constraint.
  const finding = answer.outcome === 'unknown' ? writer.records.settle(send) : writer.records.find(send);
  return (await finding.then(answerFrom, () => undefined)) ?? answer;
}
