import {
  firstDecisionsOf,
  sparingOf,
  type FirstDecision,
  type Operation,
  type Proposal,
} from '@countersign/core';
import type Database from 'better-sqlite3';
import { votingOf } from '../asking.ts';
import { privateTextsOf, publicWordsOf, stepActionsOf } from '../indexed.ts';
import { prepareTextWriter } from './private-texts.ts';

const CHANGING_COLUMNS = `revision, words_place, status, erased, updated_at_ms, expires_at_ms, configuration, voting,
  decider, decided_at_ms, public_words, spared_by, needed_votes, plan_votes`;
const CHANGING_VALUES = CHANGING_COLUMNS.replace(/\w+/g, '?');

function changingValuesOf(proposal: Proposal, decision: FirstDecision | undefined) {
  const { status, erased = null, updatedAtMs, expiresAtMs = null, facts } = proposal;
  const waiting = status === 'pending' ? [expiresAtMs, facts.configurationHash] : [null, null];
  const decided = decision ? [decision.by, decision.atMs] : [null, null];
  const sparing = sparingOf(proposal);
  const spared = sparing ? [sparing.by, sparing.neededVotes, sparing.planVotes] : [null, null, null];
  return [
    status,
    erased,
    updatedAtMs,
    ...waiting,
    votingOf(proposal),
    ...decided,
    publicWordsOf(proposal),
    ...spared,
  ];
}

/** Returns a function that writes an operation's rows. Older state never replaces newer, whoever writes it. */
export function prepareRowWriter(db: Database.Database): (operation: Operation, revision: number) => void {
  const revisionOf = db.prepare<[string], number>('SELECT revision FROM proposals WHERE id = ?').pluck();
  const insert = db.prepare(`
    INSERT INTO proposals (${CHANGING_COLUMNS}, id, agent, action, effect, proposed_at_ms, step_actions, plan_id)
    VALUES (${CHANGING_VALUES}, ?, ?, ?, ?, ?, ?, ?)`);
  const update = db.prepare(`UPDATE proposals SET (${CHANGING_COLUMNS}) = (${CHANGING_VALUES}) WHERE id = ?`);
  const addNames = db.prepare('INSERT INTO names VALUES (?, ?) ON CONFLICT DO NOTHING');
  const writeTexts = prepareTextWriter(db);

  return (operation, revision) => {
    const decisions = firstDecisionsOf(operation);
    for (const [place, proposal] of operation.entries()) {
      const { id, facts, proposedAtMs } = proposal;
      const written = revisionOf.get(id);
      if (written !== undefined && written >= revision) continue;
      const wordsPlace = writeTexts(id, privateTextsOf(proposal), written === undefined);
      const values = [revision, wordsPlace, ...changingValuesOf(proposal, decisions[place])];
      if (written === undefined) {
        const actions = stepActionsOf(proposal);
        const ofPlan = [actions && JSON.stringify(actions), facts.step?.planId ?? null];
        insert.run(values, id, facts.agent, facts.action, facts.effect, proposedAtMs, ofPlan);
        addNames.run(facts.agent, facts.action ?? '');
      } else update.run(values, id);
    }
  };
}
