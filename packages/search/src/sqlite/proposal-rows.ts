import type { Operation, Proposal } from '@countersign/core';
import type Database from 'better-sqlite3';
import { decisionOf, privateTextsOf, publicWordsOf } from '../indexed.ts';
import { prepareTextWriter } from './private-texts.ts';

const CHANGING_COLUMNS =
  'revision, status, erased, updated_at_ms, expires_at_ms, configuration, decider, decided_at_ms, public_words';

function changingValuesOf(proposal: Proposal, revision: number) {
  const { status, erased = null, updatedAtMs, expiresAtMs = null, facts } = proposal;
  const { decider, decidedAtMs } = decisionOf(proposal);
  const waiting = status === 'pending' ? [expiresAtMs, facts.configurationHash] : [null, null];
  return [revision, status, erased, updatedAtMs, ...waiting, decider, decidedAtMs, publicWordsOf(proposal)];
}

/** Returns a function that writes an operation's rows. Older state never replaces newer, whoever writes it. */
export function prepareRowWriter(db: Database.Database): (operation: Operation, revision: number) => void {
  const insert = db.prepare(`
    INSERT INTO proposals (${CHANGING_COLUMNS}, id, agent, action, effect, proposed_at_ms)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`);
  const update = db.prepare(
    `UPDATE proposals SET (${CHANGING_COLUMNS}) = (?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ? AND revision < ?`,
  );
  const writeTexts = prepareTextWriter(db);
  const addAsk = db.prepare('INSERT INTO asks VALUES (?, ?, ?)');
  const addVote = db.prepare('INSERT INTO votes VALUES (?, ?, ?)');
  const forgetVotes = db.prepare('DELETE FROM votes WHERE proposal_id = ?');
  const forgetAsks = db.prepare('DELETE FROM asks WHERE proposal_id = ?');

  return (operation, revision) => {
    for (const proposal of operation) {
      const { id, status, facts, proposedAtMs } = proposal;
      const values = changingValuesOf(proposal, revision);
      const isNew = insert.run(values, id, facts.agent, facts.action, facts.effect, proposedAtMs).changes > 0;
      if (!isNew) {
        if (update.run(values, id, revision).changes === 0) continue;
        forgetAsks.run(id);
        forgetVotes.run(id);
      }
      writeTexts(id, privateTextsOf(proposal), isNew);
      if (status !== 'pending' || !proposal.details) continue;
      for (const { role, byRequester } of proposal.requirements) addAsk.run(id, role, Number(byRequester));
      for (const { voter } of proposal.votes) addVote.run(id, voter.name, voter.tokenId);
    }
  };
}
