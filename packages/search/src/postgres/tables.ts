import type { Tables } from '@countersign/store';

const PROPOSALS = `
  CREATE TABLE countersign.search_proposals (
    id             text COLLATE "C" PRIMARY KEY,
    revision       integer NOT NULL,
    status         text NOT NULL,
    agent          text NOT NULL,
    action         text,
    effect         text,
    proposed_at_ms float8 NOT NULL,
    updated_at_ms  float8 NOT NULL,
    expires_at_ms  float8,
    configuration  text,
    decider        text,
    decided_at_ms  float8,
    buckets        integer[] NOT NULL,
    targets        text[] NOT NULL,
    words          text NOT NULL,
    waiting        text
  );
  CREATE INDEX ON countersign.search_proposals (proposed_at_ms, id);
  CREATE INDEX ON countersign.search_proposals (status, proposed_at_ms, id);
  CREATE INDEX ON countersign.search_proposals (expires_at_ms, id) WHERE expires_at_ms IS NOT NULL;
  CREATE INDEX ON countersign.search_proposals USING gin (buckets);
  CREATE TABLE countersign.search_coverage (generation integer NOT NULL, coverage text NOT NULL);
  INSERT INTO countersign.search_coverage VALUES (0, '{"gaps":[]}')`;

/** The index holds nothing that the log does not, so a later migration may simply empty it. */
export const EMPTY_THE_INDEX = `
  TRUNCATE countersign.search_proposals;
  UPDATE countersign.search_coverage SET generation = generation + 1, coverage = '{"gaps":[]}'`;

/** `words` has a new form. Under a new name, a process that still runs the old code cannot fill it in the old one. */
const WORDS_AND_DECISIONS = `
  ${EMPTY_THE_INDEX};
  ALTER TABLE countersign.search_proposals RENAME words TO searchable;
  ALTER TABLE countersign.search_proposals RENAME waiting TO involved;
  ALTER TABLE countersign.search_proposals ADD voting text;
  CREATE INDEX ON countersign.search_proposals (decided_at_ms)
    WHERE decided_at_ms IS NOT NULL AND effect IS DISTINCT FROM 'read';
  CREATE INDEX ON countersign.search_proposals (agent, coalesce(action, ''))`;

/** Older rows lack nothing, since no proposal before this was a plan or had spared a vote. */
const PLANS_AND_SPARED_VOTES = `
  ALTER TABLE countersign.search_proposals
    ADD step_actions text[], ADD plan_id text, ADD spared_by text, ADD needed_votes integer, ADD plan_votes integer;
  CREATE INDEX ON countersign.search_proposals (proposed_at_ms) WHERE spared_by IS NOT NULL`;

/**
 * The private text is in `targets`, `searchable` and `involved`, and no index holds any of it. `expires_at_ms`,
 * `configuration`, `voting` and `involved` are filled only while a proposal waits for people.
 */
export const SEARCH_TABLES: Tables = {
  name: 'search',
  migrations: [PROPOSALS, WORDS_AND_DECISIONS, PLANS_AND_SPARED_VOTES],
  grants: [
    { rights: 'SELECT, INSERT, UPDATE ON countersign.search_proposals', only: ['approval', 'admin'] },
    { rights: 'SELECT, UPDATE ON countersign.search_coverage', only: ['approval', 'admin'] },
    { rights: 'TRUNCATE ON countersign.search_proposals', only: ['admin'] },
  ],
};
