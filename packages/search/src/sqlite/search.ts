import type { IncidentFilter, Period } from '@countersign/core';
import type { LogEntry } from '@countersign/store';
import { FileFollower, ignoreViewOutage, VIEW_CURSOR } from '@countersign/views';
import type { Breathe, Cursors, RowWriter, ViewContext } from '@countersign/views';
import { loadChanged, summariseChanges, type Changed, type Changes } from '../changes.ts';
import type { Named, Page, ProposalFilter, ProposalQuery, Search, Statistics } from '../port.ts';
import { queryEffects, queryNames } from './proposal-query.ts';
import { countProposals, queryProposals, type Ask } from './scanning.ts';
import { SEARCH_SCHEMA, type SearchRows } from './schema.ts';
import { statisticsOf } from './statistics.ts';

const writerOf = (operations: readonly Changed[]) => (rows: SearchRows) => {
  for (const { operation, revision } of operations) rows.write(operation, revision);
};

export class SqliteSearch extends FileFollower<SearchRows, Changes> implements Search {
  /** Old pages stay in the write-ahead log until it is emptied, and an earlier process may have died before that. */
  private mayHoldErased = true;

  constructor(file: string, context: ViewContext) {
    super(file, SEARCH_SCHEMA, context);
  }

  protected summarise(entries: readonly LogEntry[], changes?: Changes): Changes {
    return summariseChanges(entries, changes);
  }

  protected async prepareRows(changes: Changes, breathe: Breathe): Promise<RowWriter<SearchRows>> {
    const index = {
      revisionsOf: (ids: readonly string[]) => this.view.read(({ rows }) => ids.map(rows.revisionOf)),
      write: (operations: readonly Changed[]) => this.view.write(({ rows }) => writerOf(operations)(rows)),
    };
    return writerOf(await loadChanged(this.context, index, changes, breathe));
  }

  protected override afterBatch(changes?: Changes): void {
    this.mayHoldErased ||= changes?.hasErasure ?? false;
    this.mayHoldErased &&= !this.view.readNow(({ rows }) => rows.emptyWriteAheadLog());
  }

  /** Whether the files now hold no byte of what was erased before the call. Each `catchUp` tries again. */
  async purge(): Promise<boolean> {
    // Another process may have wiped the rows, and not yet have emptied the write-ahead log.
    this.mayHoldErased = !(await this.askWhole(this.asking((rows) => rows.emptyWriteAheadLog())));
    return !this.mayHoldErased;
  }

  /** Release 4cacd1b kept every cursor in this file. Without them the relay would publish the whole log again. */
  copyOtherCursorsTo(cursors: Cursors): void {
    try {
      for (const [name, position] of this.view.readNow(({ coverage }) => coverage.cursors()))
        if (name !== VIEW_CURSOR) cursors.save(name, position);
    } catch (error) {
      ignoreViewOutage(error);
    }
  }

  private readonly ask: Ask = (question) => this.view.read(({ rows }) => question(rows));
  /** Fails rather than wait for a lock. */
  private readonly askNow: Ask = (question) =>
    new Promise((resolve) => resolve(this.view.readNow(({ rows }) => question(rows))));

  async find(query: ProposalQuery): Promise<Page> {
    const ask = () => queryProposals(this.ask, query);
    if (!query.acceptsPartial) return { ...(await this.askWhole(ask)), isComplete: true };
    const { value, isComplete } = await this.askPartial(ask);
    return { ...value, isComplete };
  }

  async count(filter: ProposalFilter): Promise<number> {
    return (await countProposals(this.askNow, filter).catch(ignoreViewOutage)) ?? 0;
  }

  async names(): Promise<Named[]> {
    return (await this.askNow(queryNames).catch(ignoreViewOutage)) ?? [];
  }

  async statistics(period: Period): Promise<Statistics> {
    // This waits for the index to catch up, once for all the parts.
    await this.askPartial(() => Promise.resolve());
    return statisticsOf(this.ask, period);
  }

  findEffects(filter: IncidentFilter): Promise<string[]> {
    return this.askWhole(this.asking((rows) => queryEffects(rows, filter)));
  }
}
