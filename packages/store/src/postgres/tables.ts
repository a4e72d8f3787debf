import type { Tables } from './migrations.ts';

/** Payloads have a table of their own, so that the right to erase one is no right to touch an event. */
const EVENTS = `
  CREATE TABLE countersign.events (
    position bigint PRIMARY KEY,
    stream   text COLLATE "C" NOT NULL,
    revision integer NOT NULL,
    id       text COLLATE "C" NOT NULL,
    event    text NOT NULL,
    UNIQUE (stream, revision)
  );
  REVOKE UPDATE, DELETE, TRUNCATE ON countersign.events FROM CURRENT_USER;
  CREATE TABLE countersign.payloads (
    position bigint,
    id       text COLLATE "C",
    payload  text NOT NULL,
    PRIMARY KEY (position, id)
  );
  CREATE TABLE countersign.unfinished_copy (marked_at timestamptz NOT NULL DEFAULT now());`;

/**
 * The one row of `origin` says where the last append was made. A dump that is put back gives the table of events a new
 * id, and a promotion begins a new timeline. So even a process that saw nothing of the log can tell that this may be an
 * older copy. `positions` and `ids` name events that the caller has seen.
 */
const ROLLBACKS = `
  CREATE FUNCTION countersign.timeline() RETURNS integer LANGUAGE plpgsql AS $$
  BEGIN
    RETURN ('x' || left(pg_walfile_name(pg_current_wal_lsn()), 8))::bit(32)::integer;
  EXCEPTION WHEN feature_not_supported OR object_not_in_prerequisite_state OR insufficient_privilege THEN
    RETURN NULL;
  END $$;

  CREATE TABLE countersign.origin (events_table oid NOT NULL, timeline integer, is_synchronous boolean NOT NULL, rollback text);
  INSERT INTO countersign.origin VALUES ('countersign.events'::regclass, countersign.timeline(), false, NULL);

  CREATE FUNCTION countersign.find_rollback(positions bigint[], ids text[]) RETURNS text
  LANGUAGE plpgsql STABLE SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
  DECLARE
    known countersign.origin;
  BEGIN
    IF pg_is_in_recovery() THEN
      RAISE read_only_sql_transaction USING MESSAGE = 'it is a standby, not the primary';
    END IF;
    SELECT * INTO STRICT known FROM countersign.origin;
    IF known.rollback IS NOT NULL THEN RETURN known.rollback; END IF;
    IF known.events_table <> 'countersign.events'::regclass THEN RETURN 'restored'; END IF;
    FOR seen IN 1 .. cardinality(positions) LOOP
      PERFORM FROM countersign.events WHERE position = positions[seen] AND id = ids[seen];
      IF NOT FOUND THEN RETURN 'lost'; END IF;
    END LOOP;
    IF NOT known.is_synchronous AND countersign.timeline() > known.timeline THEN RETURN 'promoted'; END IF;
    RETURN NULL;
  END $$;

  CREATE FUNCTION countersign.accept_rollback() RETURNS void LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
  AS 'UPDATE countersign.origin SET rollback = NULL';`;

/**
 * `write_runs` is the only way in which a limited role adds an event. It holds the lock on `origin` until its commit is
 * visible, so positions have no gaps and appear in order. Taking that lock is itself a write, so even the answer to a
 * repeated append waits for a synchronous standby.
 *
 * Run N belongs to the append `appends[N]`, goes to `streams[N]` from `revisions[N]` on, and ends at `ends[N]` in the
 * last three arrays. The procedure commits by itself, so the lock never waits for a client's next message.
 */
const APPENDING = `
  CREATE FUNCTION countersign.write_runs(
    seen_positions bigint[], seen_ids text[], appends integer[], streams text[], revisions integer[], ends integer[],
    ids text[], bodies text[], privates text[]
  ) RETURNS json LANGUAGE plpgsql SECURITY DEFINER
  SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan
  SET lock_timeout = '4s' AS $$
  DECLARE
    known countersign.origin;
    here countersign.origin;
    head_before bigint;
    head bigint;
    start integer := 1;
    conflicts integer[] := '{}';
  BEGIN
    SELECT * INTO STRICT known FROM countersign.origin FOR UPDATE;
    here := ROW(
      'countersign.events'::regclass::oid,
      countersign.timeline(),
      current_setting('synchronous_standby_names') <> '' AND current_setting('synchronous_commit') NOT IN ('off', 'local'),
      countersign.find_rollback(seen_positions, seen_ids));
    IF here IS DISTINCT FROM known THEN
      UPDATE countersign.origin SET (events_table, timeline, is_synchronous, rollback) = ROW(here.*);
    END IF;

    head_before := coalesce((SELECT max(position) FROM countersign.events), 0);
    head := head_before;
    FOR run IN 1 .. cardinality(ends) LOOP
      IF appends[run] = ANY (conflicts) THEN
        NULL;
      ELSIF revisions[run] = coalesce((SELECT max(revision) + 1 FROM countersign.events WHERE stream = streams[run]), 0) THEN
        FOR item IN start .. ends[run] LOOP
          head := head + 1;
          INSERT INTO countersign.events VALUES (head, streams[run], revisions[run] + item - start, ids[item], bodies[item]);
          IF privates[item] IS NOT NULL THEN INSERT INTO countersign.payloads VALUES (head, ids[item], privates[item]); END IF;
        END LOOP;
      ELSIF ids[start:ends[run]] <> ARRAY(
        SELECT id FROM countersign.events
        WHERE stream = streams[run] AND revision BETWEEN revisions[run] AND revisions[run] + ends[run] - start ORDER BY revision
      ) THEN
        conflicts := conflicts || appends[run];
      END IF;
      start := ends[run] + 1;
    END LOOP;
    RETURN json_build_object(
      'conflicts', conflicts, 'writtenCount', head - head_before, 'head', head, 'rollback', here.rollback,
      'headId', (SELECT id FROM countersign.events WHERE position = head));
  END $$;

  CREATE PROCEDURE countersign.append(
    seen_positions bigint[], seen_ids text[], appends integer[], streams text[], revisions integer[], ends integer[],
    ids text[], bodies text[], privates text[], channel text, announcement text, INOUT outcome json DEFAULT NULL
  ) LANGUAGE plpgsql AS $$
  BEGIN
    IF current_setting('transaction_isolation') <> 'read committed' THEN
      COMMIT;
      SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    END IF;
    IF current_setting('synchronous_commit') = 'off' THEN SET LOCAL synchronous_commit = on; END IF;
    outcome := countersign.write_runs(seen_positions, seen_ids, appends, streams, revisions, ends, ids, bodies, privates);
    IF cardinality(ends) > 0 THEN PERFORM pg_notify(channel, announcement); END IF;
    COMMIT;
  END $$`;

export const LOG_TABLES: Tables = {
  name: 'log',
  migrations: [EVENTS + ROLLBACKS + APPENDING],
  grants: [
    {
      rights:
        'SELECT ON countersign.events, countersign.payloads, countersign.origin, countersign.unfinished_copy',
    },
    {
      rights:
        'EXECUTE ON ROUTINE countersign.append, countersign.write_runs, countersign.find_rollback, countersign.timeline',
    },
    { rights: 'DELETE ON countersign.payloads', only: ['projector', 'admin'] },
    { rights: 'INSERT, DELETE ON countersign.unfinished_copy', only: ['admin'] },
    { rights: 'EXECUTE ON ROUTINE countersign.accept_rollback', only: ['admin'] },
  ],
};
