import { operationIdOfStream, type IncidentFilter } from '@countersign/core';
import type { LogEntry } from '@countersign/store';
import { Follower, type Cursors, type ViewContext } from '@countersign/views';
import type { Page, ProposalFilter, ProposalQuery, Search, Statistics } from '../port.ts';
import { countProposals, queryEffects, queryProposals, registerQueryFunctions } from './proposal-query.ts';
import { prepareRowWriter } from './proposal-rows.ts';
import { SEARCH_SCHEMA } from './schema.ts';
import { statisticsOf } from './statistics.ts';

export class SqliteSearch extends Follower implements Search {
  private readonly writeRows = prepareRowWriter(this.db);
  /** Old pages stay in the write-ahead log until it is emptied, and an earlier process may have died before that. */
  private mayHoldErased = true;

  constructor(file: string, context: ViewContext) {
    super(file, SEARCH_SCHEMA, context);
    registerQueryFunctions(this.db);
  }

  protected async prepareRows(entries: readonly LogEntry[]): Promise<() => void> {
    const operationIds = new Set(entries.flatMap(({ event }) => operationIdOfStream(event.stream) ?? []));
    const folded = await Promise.all([...operationIds].map((id) => this.foldIfTrusted(id)));
    return () => {
      for (const entry of folded) if (entry?.head) this.writeRows(entry.state, entry.head.revision);
    };
  }

  protected override afterBatch(entries: readonly LogEntry[]): void {
    this.mayHoldErased ||= entries.some(({ event }) => event.type === 'PayloadsErased');
    this.mayHoldErased &&= !this.emptyWriteAheadLog();
  }

  /** False if another connection is in the way. It never waits, since that would hold up the whole process. */
  private emptyWriteAheadLog(): boolean {
    const timeoutMs = this.db.pragma('busy_timeout', { simple: true }) as number;
    this.db.exec('PRAGMA busy_timeout = 0');
    try {
      return this.db.pragma('wal_checkpoint(TRUNCATE)', { simple: true }) === 0;
    } finally {
      this.db.exec(`PRAGMA busy_timeout = ${timeoutMs}`);
    }
  }

  /** Whether the files now hold no byte of what was erased before the call. Each `catchUp` tries again. */
  async purge(): Promise<boolean> {
    await this.catchUp();
    // Another process may have wiped the rows, and not yet have emptied the write-ahead log.
    this.mayHoldErased = !this.emptyWriteAheadLog();
    return !this.mayHoldErased;
  }

  /** Release 4cacd1b kept every cursor in this file. Without them the relay would publish the whole log again. */
  moveOtherCursorsTo(cursors: Cursors): void {
    const others = "FROM cursors WHERE name != 'views'";
    const found = this.db
      .prepare<[], { name: string; position: string }>(`SELECT name, position ${others}`)
      .all();
    for (const { name, position } of found) cursors.save(name, position);
    this.db.exec(`DELETE ${others}`);
  }

  async find(query: ProposalQuery): Promise<Page> {
    await this.catchUp();
    return queryProposals(this.db, query);
  }

  count(filter: ProposalFilter): Promise<number> {
    return Promise.resolve(countProposals(this.db, filter));
  }

  async statistics(sinceMs: number, stepMs: number): Promise<Statistics> {
    await this.catchUp();
    return statisticsOf(this.db, sinceMs, stepMs);
  }

  async findEffects(filter: IncidentFilter): Promise<string[]> {
    await this.catchUp();
    return queryEffects(this.db, filter);
  }
}
