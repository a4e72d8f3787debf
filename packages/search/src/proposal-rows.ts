import { laneOf, requesterOf, type Operation, type Proposal } from '@countersign/core';
import { firstDueMs } from '@countersign/work';
import type Database from 'better-sqlite3';
import { prepareTextWriter, type PrivateText } from './private-texts.ts';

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

const searchable = (words: readonly (string | null | undefined)[]) => words.join('\n').toLowerCase();

const publicWordsOf = ({ id, facts, code, decidedBy = [] }: Proposal) =>
  searchable([id, facts.agent, facts.action, code, ...decidedBy]);

function privateTextsOf(proposal: Proposal): PrivateText[] {
  const { status, details, explanation } = proposal;
  if (!details) return [];
  const { summary, targets = [], source, agent, editors } = details.review;
  const asked = [summary?.slice(0, MAX_SUMMARY_LENGTH), source?.reference.slice(0, MAX_REFERENCE_LENGTH)];
  const textsOf = (kind: PrivateText['kind'], texts: readonly (string | null | undefined)[]) =>
    texts.flatMap((text) => (text ? [{ kind, text }] : []));
  const people = () => [
    ...textsOf('requester', [requesterOf(proposal)]),
    ...textsOf(
      'interested',
      [agent.owner, agent.onBehalfOf, ...editors].map((name) => name?.toLowerCase()),
    ),
  ];
  return [
    ...textsOf('target', targets),
    ...textsOf('words', [
      searchable([...asked, ...targets]),
      explanation?.reference?.slice(0, MAX_REFERENCE_LENGTH).toLowerCase(),
    ]),
    ...(status === 'pending' ? people() : []),
  ];
}

/** Whose vote a waiting proposal could use, one row for each rule. The core still judges every vote. */
function asksOf({ id, status, requirements, votes, details }: Proposal) {
  if (status !== 'pending' || !details) return [];
  const voted = JSON.stringify(votes.map(({ voter }) => voter.name)).toLowerCase();
  return requirements.map(({ role, byRequester }) => ({ id, role, byRequester: Number(byRequester), voted }));
}

/** Returns a function that writes an operation's rows. Older state never replaces newer, whoever writes it. */
export function prepareRowWriter(db: Database.Database): (operation: Operation, revision: number) => void {
  const upsert = db.prepare(`
    INSERT INTO proposals VALUES (
      :id, :revision, :status, :agent, :action, :effect, :lane, :erased,
      :proposedAtMs, :updatedAtMs, :expiresAtMs, :dueAtMs, :decider, :decidedAtMs, :publicWords)
    ON CONFLICT (id) DO UPDATE SET
      revision = :revision, status = :status, erased = :erased,
      updated_at_ms = :updatedAtMs, expires_at_ms = :expiresAtMs, due_at_ms = :dueAtMs,
      decider = :decider, decided_at_ms = :decidedAtMs, public_words = :publicWords
    WHERE revision < :revision`);
  const writeTexts = prepareTextWriter(db);
  const addAsk = db.prepare('INSERT INTO asks VALUES (:id, :role, :byRequester, :voted)');
  const forgetAsks = db.prepare('DELETE FROM asks WHERE proposal_id = ?');

  return (operation, revision) => {
    for (const proposal of operation) {
      const { id, status, facts, proposedAtMs, updatedAtMs } = proposal;
      const { changes } = upsert.run({
        id,
        revision,
        status,
        agent: facts.agent,
        action: facts.action,
        effect: facts.effect,
        lane: laneOf(proposal),
        erased: proposal.erased ?? null,
        proposedAtMs,
        updatedAtMs,
        expiresAtMs: proposal.expiresAtMs ?? null,
        dueAtMs: firstDueMs(proposal),
        ...decisionOf(proposal),
        publicWords: publicWordsOf(proposal),
      });
      if (changes === 0) continue;
      writeTexts(id, privateTextsOf(proposal));
      forgetAsks.run(id);
      for (const ask of asksOf(proposal)) addAsk.run(ask);
    }
  };
}
