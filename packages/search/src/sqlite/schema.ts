import type { ViewSchema } from '@countersign/views';
import { TEXTS_SCHEMA } from './private-texts.ts';

/** Private text belongs in `texts` alone. `asks` and `votes` hold rows only while their proposal waits for people. */
const RESET = `
  DROP TABLE IF EXISTS proposals;
  DROP TABLE IF EXISTS targets;
  DROP TABLE IF EXISTS asks;
  DROP TABLE IF EXISTS votes;
  DROP TABLE IF EXISTS texts;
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
    decider        TEXT,
    decided_at_ms  INTEGER,
    public_words   TEXT NOT NULL
  ) STRICT;
  CREATE INDEX proposals_by_time ON proposals (proposed_at_ms, id);
  CREATE INDEX proposals_by_status ON proposals (status, proposed_at_ms, id);
  CREATE INDEX proposals_by_expiry ON proposals (status, expires_at_ms, id);
  CREATE TABLE asks (
    proposal_id  TEXT NOT NULL,
    role         TEXT,
    by_requester INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX asks_by_proposal ON asks (proposal_id);
  CREATE TABLE votes (
    proposal_id TEXT NOT NULL,
    name        TEXT NOT NULL,
    token_id    TEXT NOT NULL
  ) STRICT;
  CREATE INDEX votes_by_proposal ON votes (proposal_id);
  ${TEXTS_SCHEMA}`;

export const SEARCH_SCHEMA: ViewSchema = { version: 4, reset: RESET };
