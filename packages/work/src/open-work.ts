import {
  dueMsOf,
  isOperationEventType,
  laneOf,
  nextWorkIn,
  operationIdOfStream,
  TRANSITIONS,
} from '@countersign/core';
import type { Proposal, SignedEvent, Status } from '@countersign/core';
import type { LogEntry } from '@countersign/store';
import { Follower, type ViewContext } from '@countersign/views';

/** How long a message gets to do its job before the sweep sends another. */
const GRACE_MS = 2000;
const MAX_PAUSE_MS = 5 * 60_000;

const SCHEMA = {
  version: 1,
  reset: `
    DROP TABLE IF EXISTS open_work;
    CREATE TABLE open_work (
      operation_id   TEXT PRIMARY KEY,
      proposal_id    TEXT NOT NULL,
      status         TEXT NOT NULL,
      lane           TEXT NOT NULL,
      proposed_at_ms INTEGER NOT NULL,
      updated_at_ms  INTEGER NOT NULL,
      wake_at_ms     INTEGER NOT NULL
    ) STRICT, WITHOUT ROWID;
    CREATE INDEX open_work_by_wake ON open_work (wake_at_ms)`,
};

export interface OpenProposal {
  readonly operationId: string;
  readonly proposalId: string;
  readonly status: Status;
  readonly lane: string;
  readonly updatedAtMs: number;
}

const COLUMNS =
  'operation_id AS operationId, proposal_id AS proposalId, status, lane, updated_at_ms AS updatedAtMs';

/** Only `unknown` may last for days, so only that is woken less and less often. */
function nextWakeMs({ status, updatedAtMs }: OpenProposal, nowMs: number): number {
  const backOffMs = status === 'unknown' ? Math.min((nowMs - updatedAtMs) / 4, MAX_PAUSE_MS) : 0;
  return Math.round(nowMs + Math.max(GRACE_MS, backOffMs));
}

/**
 * Whether some events of one operation show that nothing in it is open, so that its stream need not be loaded. An ending
 * alone does not, since a late success ends an earlier proposal while a later one may be open. The events are not
 * verified: a forged one breaks its stream, and no service acts on a broken stream anyway.
 */
function showNothingOpen(events: readonly SignedEvent[]): boolean {
  const [made, last] = [events.findLast(({ type }) => type === 'ProposalMade'), events.at(-1)];
  if (!made || !last || last.data.proposalId !== made.data.proposalId) return false;
  return isOperationEventType(last.type) && !nextWorkIn(TRANSITIONS[last.type].to);
}

/** The proposals that have not ended, and when the sweep should next wake each. It holds no history and no private text. */
export class OpenWork extends Follower {
  private readonly sql = {
    put: this.db.prepare('INSERT OR REPLACE INTO open_work VALUES (?, ?, ?, ?, ?, ?, ?)'),
    remove: this.db.prepare('DELETE FROM open_work WHERE operation_id = ?'),
    due: this.db.prepare<[number, number], OpenProposal>(
      `SELECT ${COLUMNS} FROM open_work WHERE wake_at_ms <= ? ORDER BY wake_at_ms LIMIT ?`,
    ),
    putOff: this.db.prepare(
      'UPDATE open_work SET wake_at_ms = ? WHERE operation_id = ? AND updated_at_ms = ? AND status = ?',
    ),
  };

  constructor(file: string, context: ViewContext) {
    super(file, SCHEMA, context);
  }

  protected async prepareRows(entries: readonly LogEntry[]): Promise<() => void> {
    const eventsByOperation = new Map<string, SignedEvent[]>();
    for (const { event } of await this.context.reader.voids.dropFrom(entries)) {
      const operationId = operationIdOfStream(event.stream);
      if (operationId)
        eventsByOperation.set(operationId, [...(eventsByOperation.get(operationId) ?? []), event]);
    }
    const writes = await Promise.all(
      [...eventsByOperation].map(async ([operationId, events]) => {
        const operation = showNothingOpen(events) ? [] : (await this.foldIfTrusted(operationId))?.state;
        return () => operation && this.write(operationId, operation.at(-1));
      }),
    );
    return () => writes.forEach((write) => write());
  }

  private write(operationId: string, proposal: Proposal | undefined): void {
    const work = proposal && nextWorkIn(proposal.status);
    if (!work) return void this.sql.remove.run(operationId);
    const { id, status, proposedAtMs, updatedAtMs } = proposal;
    const wakeAtMs = dueMsOf(work, proposal) + (work.at === 'once' ? GRACE_MS : 0);
    this.sql.put.run(operationId, id, status, laneOf(proposal), proposedAtMs, updatedAtMs, wakeAtMs);
  }

  /** The proposals that are due for a wake-up message. Each one's next wake-up is scheduled at the same time. */
  takeDue(nowMs: number, limit: number): OpenProposal[] {
    const due = this.sql.due.all(nowMs, limit);
    if (due.length === 0) return due;
    const putOff = (row: OpenProposal) =>
      this.sql.putOff.run(nextWakeMs(row, nowMs), row.operationId, row.updatedAtMs, row.status);
    this.db.transaction(() => due.map(putOff)).immediate();
    return due;
  }

  /** Newest first. */
  all(): OpenProposal[] {
    return this.db
      .prepare<[], OpenProposal>(
        `SELECT ${COLUMNS} FROM open_work ORDER BY proposed_at_ms DESC, proposal_id DESC`,
      )
      .all();
  }

  /** Statuses with no open proposals are left out. */
  totals(): { status: Status; count: number; oldestProposedAtMs: number }[] {
    return this.db
      .prepare<[], { status: Status; count: number; oldestProposedAtMs: number }>(
        'SELECT status, count(*) AS count, min(proposed_at_ms) AS oldestProposedAtMs FROM open_work GROUP BY status',
      )
      .all();
  }
}
