import { nextWorkIn, STATUSES, type Status } from '@countersign/core';
import type { LogEntry } from '@countersign/store';
import { FileFollower, LOG_START, type RowWriter, type ViewContext } from '@countersign/views';
import type Database from 'better-sqlite3';
import { combine, progressIn, wakeAtMsOf, type Progress } from './progress.ts';

const STATUSES_DUE_AT_ONCE = STATUSES.filter((status) => nextWorkIn(status)?.at === 'once');
const IS_DUE_AT_ONCE = `status IN ('${STATUSES_DUE_AT_ONCE.join("', '")}') AND NOT awaits_agent`;

/**
 * A row without `wake_at_ms` is a proposal that has ended. It stays only while older events of it may still be met,
 * which would otherwise bring it back.
 */
const RESET = `
  DROP TABLE IF EXISTS open_work;
  CREATE TABLE open_work (
    proposal_id     TEXT PRIMARY KEY,
    revision        INTEGER NOT NULL,
    status          TEXT,
    status_revision INTEGER NOT NULL,
    updated_at_ms   REAL NOT NULL,
    awaits_agent    INTEGER NOT NULL,
    lease_until_ms  REAL,
    deadline_ms     REAL,
    deadline_revision INTEGER NOT NULL,
    lane            TEXT,
    made_at         TEXT,
    proposed_at_ms  REAL NOT NULL,
    wake_at_ms      REAL
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX open_work_by_wake ON open_work (wake_at_ms) WHERE wake_at_ms IS NOT NULL;
  CREATE INDEX open_work_due_at_once ON open_work (wake_at_ms) WHERE ${IS_DUE_AT_ONCE}`;

export interface OpenProposal {
  readonly proposalId: string;
  /** Of its latest event. */
  readonly revision: number;
  readonly status: Status;
  readonly lane: string | null;
  readonly updatedAtMs: number;
  /** When the sweep should first wake it. */
  readonly wakeAtMs: number;
}

/** A place in the order in which proposals become due. */
export type DuePlace = Pick<OpenProposal, 'wakeAtMs' | 'proposalId'>;

/** Counted apart from `approved`, since no service is behind with these. */
export const AWAITING_AGENT = 'awaiting_agent';

interface Total {
  readonly status: Status | typeof AWAITING_AGENT;
  readonly count: number;
  readonly oldestProposedAtMs: number;
}

const COLUMNS = 'proposal_id AS proposalId, revision, status, lane, updated_at_ms AS updatedAtMs';
const OPEN = `SELECT ${COLUMNS}, wake_at_ms AS wakeAtMs FROM open_work WHERE wake_at_ms IS NOT NULL`;

const prepare = (db: Database.Database) => ({
  get: db.prepare<[string], Progress>(
    `SELECT ${COLUMNS}, status_revision AS statusRevision, lease_until_ms AS leaseUntilMs, deadline_ms AS deadlineMs,
       deadline_revision AS deadlineRevision, awaits_agent AS awaitsAgent, made_at AS madeAt, proposed_at_ms AS proposedAtMs
     FROM open_work WHERE proposal_id = ?`,
  ),
  put: db.prepare<[Progress, number | null]>(
    `INSERT OR REPLACE INTO open_work VALUES (:proposalId, :revision, :status, :statusRevision, :updatedAtMs,
       :awaitsAgent, :leaseUntilMs, :deadlineMs, :deadlineRevision, :lane, :madeAt, :proposedAtMs, ?)`,
  ),
  remove: db.prepare('DELETE FROM open_work WHERE proposal_id = ?'),
  removeEnded: db.prepare('DELETE FROM open_work WHERE wake_at_ms IS NULL'),
  open: db.prepare<[string], OpenProposal>(`${OPEN} AND proposal_id = ?`),
  due: db.prepare<[number, string, number, number], OpenProposal>(
    `${OPEN} AND (wake_at_ms, proposal_id) > (?, ?) AND wake_at_ms <= ? ORDER BY wake_at_ms, proposal_id LIMIT +?`,
  ),
  dueAtOnce: db.prepare<[number, string, number], OpenProposal>(
    `SELECT ${COLUMNS}, wake_at_ms AS wakeAtMs FROM open_work INDEXED BY open_work_due_at_once
     WHERE ${IS_DUE_AT_ONCE} AND (wake_at_ms, proposal_id) > (?, ?) ORDER BY wake_at_ms, proposal_id LIMIT +?`,
  ),
  all: db.prepare<[], OpenProposal>(`${OPEN} ORDER BY proposed_at_ms DESC, proposal_id DESC`),
  totals: db.prepare<[], Total>(
    `SELECT iif(awaits_agent, '${AWAITING_AGENT}', status) AS status, count(*) AS count, min(proposed_at_ms) AS oldestProposedAtMs
     FROM open_work WHERE +wake_at_ms IS NOT NULL GROUP BY 1`,
  ),
});

type Rows = ReturnType<typeof prepare>;
type ProgressById = Map<string, Progress>;

/**
 * The proposals that have not ended, and when each is due. It holds no history and no private text. It only says where
 * to look, so it is made from the public events as they pass, and loads no stream.
 */
export class OpenWork extends FileFollower<Rows, ProgressById> {
  constructor(file: string, context: ViewContext) {
    super(file, { version: 5, reset: RESET, prepare }, context);
  }

  protected summarise(entries: readonly LogEntry[], byProposal: ProgressById = new Map()): ProgressById {
    for (const entry of entries) {
      const progress = progressIn(entry);
      if (!progress) continue;
      const known = byProposal.get(progress.proposalId);
      byProposal.set(progress.proposalId, known ? combine(known, progress) : progress);
    }
    return byProposal;
  }

  protected prepareRows(byProposal: ProgressById): Promise<RowWriter<Rows>> {
    return Promise.resolve((rows, held) => {
      for (const seen of byProposal.values()) {
        // It began and ended within this batch, and so has no row.
        if ((seen.madeAt ?? LOG_START) > held.repeatsUntil && wakeAtMsOf(seen) === null) continue;
        const known = rows.get.get(seen.proposalId);
        const progress = known ? combine(known, seen) : seen;
        const wakeAtMs = wakeAtMsOf(progress);
        const isOver = wakeAtMs === null && (progress.madeAt ?? LOG_START) >= held.from;
        if (!isOver) rows.put.run(progress, wakeAtMs);
        else if (known) rows.remove.run(seen.proposalId);
      }
    });
  }

  protected override afterFill(rows: Rows): void {
    rows.removeEnded.run();
  }

  /** The proposals after a place that are due by `nowMs`, the longest overdue first. It waits for nothing. */
  due(after: DuePlace, nowMs: number, limit: number): OpenProposal[] {
    return this.view.readNow(({ rows }) => rows.due.all(after.wakeAtMs, after.proposalId, nowMs, limit));
  }

  /** The proposals after a place whose work waits for no deadline or lease, whatever their wake time says. */
  dueAtOnce(after: DuePlace, limit: number): OpenProposal[] {
    return this.view.readNow(({ rows }) => rows.dueAtOnce.all(after.wakeAtMs, after.proposalId, limit));
  }

  /** Those of these proposals that the view holds as open. */
  openAmong(proposalIds: Iterable<string>): Set<string> {
    return this.view.readNow(({ rows }) => new Set([...proposalIds].filter((id) => rows.open.get(id))));
  }

  /** For a proposal whose stream was set aside, and so will never have an ending. */
  async forget(proposalId: string): Promise<void> {
    await this.view.write(({ rows }) => rows.remove.run(proposalId));
  }

  /** Newest first. It waits for the whole history. */
  all(): Promise<OpenProposal[]> {
    return this.askWhole(this.asking((rows) => rows.all.all()));
  }

  /** Undefined while the view is not complete. Statuses with no open proposals are left out. */
  totals(): Total[] | undefined {
    const totals = this.view.readNow(({ rows }) => rows.totals.all());
    return this.isComplete() ? totals : undefined;
  }
}
