import type { ViewSchema } from '@countersign/views';
import type Database from 'better-sqlite3';
import { LRUCache } from 'lru-cache';
import { TEXTS_SCHEMA } from './private-texts.ts';
import { registerQueryFunctions, type Statements } from './proposal-query.ts';
import { prepareRowWriter } from './proposal-rows.ts';

/** Each combination of filters is a statement of its own. */
const MAX_STATEMENTS = 100;

/**
 * Private text belongs in `texts` alone, where `words_place` names a row. `expires_at_ms`, `configuration` and `voting`
 * are filled only while a proposal waits for people. `step_actions` is a plan's, as JSON, and `plan_id` is a step's.
 */
const RESET = `
  DROP TABLE IF EXISTS proposals;
  DROP TABLE IF EXISTS targets;
  DROP TABLE IF EXISTS asks;
  DROP TABLE IF EXISTS votes;
  DROP TABLE IF EXISTS texts;
  DROP TABLE IF EXISTS names;
  CREATE TABLE proposals (
    id             TEXT PRIMARY KEY,
    revision       INTEGER NOT NULL,
    status         TEXT NOT NULL,
    agent          TEXT NOT NULL,
    action         TEXT,
    effect         TEXT,
    erased         TEXT,
    proposed_at_ms INTEGER NOT NULL,
    updated_at_ms  INTEGER NOT NULL,
    expires_at_ms  INTEGER,
    configuration  TEXT,
    voting         TEXT,
    decider        TEXT,
    decided_at_ms  INTEGER,
    public_words   TEXT NOT NULL,
    words_place    INTEGER,
    step_actions   TEXT,
    plan_id        TEXT,
    spared_by      TEXT,
    needed_votes   INTEGER,
    plan_votes     INTEGER
  ) STRICT;
  CREATE INDEX proposals_by_time ON proposals (proposed_at_ms, id);
  CREATE INDEX proposals_by_status ON proposals (status, proposed_at_ms, id);
  CREATE INDEX proposals_by_expiry ON proposals (status, expires_at_ms, id) WHERE expires_at_ms IS NOT NULL;
  CREATE INDEX proposals_by_decision ON proposals (decided_at_ms)
    WHERE decided_at_ms IS NOT NULL AND effect IS NOT 'read';
  CREATE INDEX proposals_that_spared ON proposals (proposed_at_ms) WHERE spared_by IS NOT NULL;
  CREATE TABLE names (agent TEXT, action TEXT, PRIMARY KEY (agent, action)) STRICT, WITHOUT ROWID;
  ${TEXTS_SCHEMA}`;

function prepare(db: Database.Database) {
  registerQueryFunctions(db);
  const compiled = new LRUCache<string, Database.Statement>({
    max: MAX_STATEMENTS,
    memoMethod: (source) => db.prepare(source),
  });
  const revisionOf = db.prepare<[string], number>('SELECT revision FROM proposals WHERE id = ?').pluck();
  const checkpoint = db.prepare<[], number>('PRAGMA wal_checkpoint(TRUNCATE)').pluck();
  return {
    prepare: ((source: string) => compiled.memo(source)) as Statements['prepare'],
    write: prepareRowWriter(db),
    /** How far an operation's stream has been indexed. Each of its proposals' rows says the same. */
    revisionOf: (operationId: string) => revisionOf.get(`${operationId}-1`) ?? -1,
    /** False if another connection is in the way. */
    emptyWriteAheadLog: () => checkpoint.get() === 0,
  };
}

export type SearchRows = ReturnType<typeof prepare>;

export const SEARCH_SCHEMA: ViewSchema<SearchRows> = { version: 7, reset: RESET, prepare };
