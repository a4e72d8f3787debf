import type { LogEntry } from '../port.ts';

/** Long enough for the views, which follow the log once a second. An edit of a row shows after this time. */
const KEEP_MS = 2000;
const MAX_ENTRIES = 5000;

interface Run {
  /** The position before its first entry. */
  readonly after: number;
  readonly entries: readonly LogEntry[];
  readonly addedAtMs: number;
}

/**
 * The entries at the log's end that this process has just written or read, with no gap between them. Its watcher and its
 * views all follow the log, and would otherwise each fetch and parse every event.
 */
export class RecentEntries {
  private runs: Run[] = [];
  private end = 0;

  /** `entries` have consecutive positions, the first of which follows `after`. */
  add(after: number, entries: readonly LogEntry[]): void {
    const end = after + entries.length;
    if (end <= this.end) return;
    if (after > this.end) this.runs = [];
    const from = Math.max(after, this.end);
    this.runs.push({ after: from, entries: entries.slice(from - after), addedAtMs: performance.now() });
    this.end = end;
    this.dropOld();
  }

  /** At most `limit` of the entries that follow a position. None, unless the first of them is here. */
  after(position: number, limit: number): LogEntry[] {
    this.dropOld();
    const first = this.runs.findLastIndex(({ after }) => after <= position);
    if (first < 0) return [];
    const found: LogEntry[] = [];
    for (const { after, entries } of this.runs.slice(first)) {
      if (found.length >= limit) break;
      for (const entry of entries.slice(Math.max(0, position - after))) found.push(entry);
    }
    return found.slice(0, limit);
  }

  private dropOld(): void {
    const sinceMs = performance.now() - KEEP_MS;
    const isOld = (run?: Run) => run && (run.addedAtMs < sinceMs || this.end - run.after > MAX_ENTRIES);
    while (isOld(this.runs[0])) this.runs.shift();
  }

  /** After a rollback, other events may have these positions. */
  forgetForGood(): void {
    [this.runs, this.end] = [[], Infinity];
  }
}
