import { interestsIn, requesterOf, type Operation, type Proposal } from '@countersign/core';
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
  const { summary, targets = [], source } = details.review;
  const asked = [summary?.slice(0, MAX_SUMMARY_LENGTH), source?.reference.slice(0, MAX_REFERENCE_LENGTH)];
  const textsOf = (kind: PrivateText['kind'], texts: readonly (string | null | undefined)[]) =>
    texts.flatMap((text) => (text ? [{ kind, text }] : []));
  const people = () => [
    ...textsOf('requester', [requesterOf(proposal)]),
    ...textsOf(
      'interested',
      interestsIn(details).map(({ key }) => key),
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

/** Returns a function that writes an operation's rows. Older state never replaces newer, whoever writes it. */
export function prepareRowWriter(db: Database.Database): (operation: Operation, revision: number) => void {
  const upsert = db.prepare(`
    INSERT INTO proposals VALUES (
      :id, :revision, :status, :agent, :action, :effect, :erased,
      :proposedAtMs, :updatedAtMs, :expiresAtMs, :decider, :decidedAtMs, :publicWords)
    ON CONFLICT (id) DO UPDATE SET
      revision = :revision, status = :status, erased = :erased,
      updated_at_ms = :updatedAtMs, expires_at_ms = :expiresAtMs,
      decider = :decider, decided_at_ms = :decidedAtMs, public_words = :publicWords
    WHERE revision < :revision`);
  const writeTexts = prepareTextWriter(db);
  const addAsk = db.prepare('INSERT INTO asks VALUES (?, ?, ?)');
  const addVote = db.prepare('INSERT INTO votes VALUES (?, ?, ?)');
  const forgetVotes = db.prepare('DELETE FROM votes WHERE proposal_id = ?');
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
        erased: proposal.erased ?? null,
        proposedAtMs,
        updatedAtMs,
        expiresAtMs: proposal.expiresAtMs ?? null,
        ...decisionOf(proposal),
        publicWords: publicWordsOf(proposal),
      });
      if (changes === 0) continue;
      writeTexts(id, privateTextsOf(proposal));
      forgetAsks.run(id);
      forgetVotes.run(id);
      if (status !== 'pending' || !proposal.details) continue;
      for (const { role, byRequester } of proposal.requirements) addAsk.run(id, role, Number(byRequester));
      for (const { voter } of proposal.votes) addVote.run(id, voter.name, voter.tokenId);
    }
  };
}
