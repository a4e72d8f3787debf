import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@countersign/core';
import { failed } from '../answers.ts';
import type { Answer, Finding, Send } from '../connector.ts';
import { heldBack, withDeparture, type Departure } from '../departure.ts';
import { countRefusalOf, runCounting } from './counts.ts';
import { sqlStateOf, type Database, type Transaction } from './database.ts';
import { stillHolds, type Recheck } from './recheck.ts';
import type { Records } from './records.ts';
import { CONFLICT, refusalOf } from './refusal.ts';
import type { PostgresCredential, Statement } from './type.ts';

const MAX_ATTEMPTS = 20;
const MAX_BACKOFF_MS = 1000;

/** What a deferred constraint or trigger raises. Any other error from a commit leaves it in doubt. */
const COMMIT_REFUSED = /^(22|23|P0|40001|40P01)/;

class CommitInDoubt extends Error {}

export interface Writer {
  readonly database: Database;
  readonly records: Records;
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
  { key, leave }: { key: string; leave: Departure['leave'] },
  records: Records,
): Promise<Answer> {
  for (const recheck of rechecks) {
    if (!(await stillHolds(transaction, recheck))) {
      return { outcome: 'stale', message: 'The rows changed after they were checked.' };
    }
  }
  const { rows, count, counts } = await runCounting(transaction, statement, records.table);
  const refusal = statement.rows === 'one' && countRefusalOf(counts);
  if (refusal) return refusal;
  const result = statement.rows === 'one' ? (rows[0] ?? null) : { count, rows };
  await records.recordDone(transaction, key, result);
  leave();
  await transaction.commit().catch((error: unknown) => {
    throw COMMIT_REFUSED.test(sqlStateOf(error) ?? '') ? error : new CommitInDoubt(messageOf(error));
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
  return withDeparture(send, async ({ signal, leave, isHeldBack }) => {
    try {
      const earlier = answerFrom(await records.find({ key, credential, signal }));
      if (earlier) return earlier;
      return await database.transact('ISOLATION LEVEL SERIALIZABLE', { credential, signal }, (transaction) =>
        attempt(transaction, change, { key, leave }, records),
      );
    } catch (error) {
      if (isHeldBack()) return heldBack();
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
      if (error instanceof CommitInDoubt) {
        return { outcome: 'unknown', message: 'The answer to the commit was lost.', detail: error.message };
      }
      const mayRetry = attempts < MAX_ATTEMPTS && performance.now() < deadlineMs;
      if (!mayRetry || !CONFLICT.test(sqlStateOf(error) ?? '')) return refusalOf(error);
      // Rivals only miss each other if the pause is long next to a transaction, however slow those are.
      const pauseMs = Math.random() * Math.min(attempts * (performance.now() - startedAtMs), MAX_BACKOFF_MS);
      await sleep(pauseMs, undefined, { signal: send.holdBack }).catch(() => undefined);
    }
  }
}

export async function write(change: Change, send: Send<PostgresCredential>, writer: Writer): Promise<Answer> {
  const answer = await attemptThroughConflicts(change, send, writer);
  if (answer.outcome === 'done' || ('code' in answer && answer.code === 'target_unreachable')) return answer;
  // What moved the rows, or broke a constraint, may be an earlier sending of this very write.
  const finding = answer.outcome === 'unknown' ? writer.records.settle(send) : writer.records.find(send);
  return (await finding.then(answerFrom, () => undefined)) ?? answer;
}
