import { laneOf, requesterOf, type Operation, type Proposal } from '@countersign/core';
import type Database from 'better-sqlite3';
import { firstDueMs } from './due.ts';

const MAX_SUMMARY_LENGTH = 500;
const MAX_REFERENCE_LENGTH = 200;

/** Whether a person or the configuration said yes or no, and when. Neither, if it lapsed or is waiting. */
function decisionOf({ status, approval, requirements, updatedAtMs }: Proposal) {
  if (!approval && status !== 'rejected' && status !== 'denied') return { decider: null, decidedAtMs: null };
  return {
    decider: requirements.length > 0 ? 'person' : 'policy',
    decidedAtMs: approval?.timeMs ?? updatedAtMs,
  };
}

function searchTextOf({ id, facts, code, details, explanation, decidedBy = [] }: Proposal): string {
  const { summary, targets = [], source } = details?.review ?? {};
  const references = [source?.reference, explanation?.reference].map((text) =>
    text?.slice(0, MAX_REFERENCE_LENGTH),
  );
  const words = [id, facts.agent, facts.action, code, summary?.slice(0, MAX_SUMMARY_LENGTH)];
  return [...words, ...targets, ...references, ...decidedBy].join('\n').toLowerCase();
}

/** Whose vote a waiting proposal could use, one row for each rule. The core still judges every vote. */
function asksOf(proposal: Proposal) {
  const { id, status, requirements, votes, details } = proposal;
  if (status !== 'pending' || !details) return [];
  const { agent, editors } = details.review;
  const voted = votes.map(({ voter }) => voter.name);
  const interested = [agent.owner, agent.onBehalfOf, ...editors];
  return requirements.map(({ role, byRequester }) => ({
    id,
    role,
    onlyName: byRequester ? requesterOf(proposal) : null,
    notNames: JSON.stringify(byRequester ? voted : [...voted, ...interested]).toLowerCase(),
  }));
}

/** Returns a function that writes an operation's rows. Older state never replaces newer, whoever writes it. */
export function prepareRowWriter(db: Database.Database): (operation: Operation, revision: number) => void {
  const upsert = db.prepare(`
    INSERT INTO proposals VALUES (
      :id, :revision, :status, :agent, :action, :effect, :lane, :summary, :erased,
      :proposedAtMs, :updatedAtMs, :expiresAtMs, :dueAtMs, :decider, :decidedAtMs, :searchText)
    ON CONFLICT (id) DO UPDATE SET
      revision = :revision, status = :status, summary = :summary, erased = :erased,
      updated_at_ms = :updatedAtMs, expires_at_ms = :expiresAtMs, due_at_ms = :dueAtMs,
      decider = :decider, decided_at_ms = :decidedAtMs, search_text = :searchText
    WHERE revision < :revision`);
  const addTarget = db.prepare('INSERT OR IGNORE INTO targets VALUES (?, ?)');
  const forgetTargets = db.prepare('DELETE FROM targets WHERE proposal_id = ?');
  const addAsk = db.prepare('INSERT INTO asks VALUES (:id, :role, :onlyName, :notNames)');
  const forgetAsks = db.prepare('DELETE FROM asks WHERE proposal_id = ?');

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
        ...decisionOf(proposal),
        searchText: searchTextOf(proposal),
      });
      if (changes === 0) continue;
      if (!details) forgetTargets.run(id);
      for (const target of details?.review.targets ?? []) addTarget.run(id, target);
      forgetAsks.run(id);
      for (const ask of asksOf(proposal)) addAsk.run(ask);
    }
  };
}
