import { laneOf, type Operation } from '@countersign/core';
import type Database from 'better-sqlite3';
import { firstDueMs } from './due.ts';

const MAX_SUMMARY_LENGTH = 500;

/** Returns a function that writes an operation's rows. Older state never replaces newer, whoever writes it. */
export function prepareRowWriter(db: Database.Database): (operation: Operation, revision: number) => void {
  const upsert = db.prepare(`
    INSERT INTO proposals VALUES (
      :id, :revision, :status, :agent, :action, :effect, :lane, :summary, :erased,
      :proposedAtMs, :updatedAtMs, :expiresAtMs, :dueAtMs)
    ON CONFLICT (id) DO UPDATE SET
      revision = :revision, status = :status, summary = :summary, erased = :erased,
      updated_at_ms = :updatedAtMs, expires_at_ms = :expiresAtMs, due_at_ms = :dueAtMs
    WHERE revision < :revision`);
  const addTarget = db.prepare('INSERT OR IGNORE INTO targets VALUES (?, ?)');
  const forgetTargets = db.prepare('DELETE FROM targets WHERE proposal_id = ?');

  return (operation, revision) => {
    for (const proposal of operation) {
      const { id, status, facts, details, proposedAtMs, updatedAtMs } = proposal;
      const { changes } = upsert.run({
        id,
        revision,
        status,
        agent: facts.agent,
        action: facts.action,
        effect: facts.effect,
        lane: laneOf(proposal),
        summary: details?.review.summary?.slice(0, MAX_SUMMARY_LENGTH) ?? null,
        erased: proposal.erased ?? null,
        proposedAtMs,
        updatedAtMs,
        expiresAtMs: proposal.expiresAtMs ?? null,
        dueAtMs: firstDueMs(proposal),
      });
      if (changes === 0) continue;
      if (!details) forgetTargets.run(id);
      for (const target of details?.review.targets ?? []) addTarget.run(id, target);
    }
  };
}
