import { IntegrityError, operationIdOfStream, operationStream } from '@countersign/core';
import type { IncidentFilter, Operation } from '@countersign/core';
import type { Folded } from '@countersign/log';
import type { LogEntry } from '@countersign/store';
import { Follower, ignoreViewOutage, VIEW_CURSOR } from '@countersign/views';
import type { Cursors, RowWriter, ViewContext } from '@countersign/views';
import type { Page, ProposalFilter, ProposalQuery, Search, Statistics } from '../port.ts';
import { countProposals, queryEffects, queryProposals } from './proposal-query.ts';
import { SEARCH_SCHEMA, type SearchRows } from './schema.ts';
import { statisticsOf } from './statistics.ts';

/** An operation may hold many megabytes. So only a few are loaded at once, and they are written out as they add up. */
const LOADS_AT_ONCE = 8;
const MAX_UNWRITTEN_BYTES = 4 * 1024 * 1024;

interface Changes {
  /** The latest revision of each operation that changed. */
  readonly revisions: Map<string, number>;
  hasErasure: boolean;
}

const writerOf = (operations: readonly Folded<Operation>[]) => (rows: SearchRows) => {
  for (const { state, head } of operations) if (head) rows.write(state, head.revision);
};

export class SqliteSearch extends Follower<SearchRows, Changes> implements Search {
  /** Old pages stay in the write-ahead log until it is emptied, and an earlier process may have died before that. */
  private mayHoldErased = true;

  constructor(file: string, context: ViewContext) {
    super(file, SEARCH_SCHEMA, context);
  }

  protected summarise(
    entries: readonly LogEntry[],
    changes: Changes = { revisions: new Map(), hasErasure: false },
  ): Changes {
    const { revisions } = changes;
    for (const { event } of entries) {
      const operationId = operationIdOfStream(event.stream);
      if (operationId) revisions.set(operationId, Math.max(event.revision, revisions.get(operationId) ?? 0));
      changes.hasErasure ||= event.type === 'PayloadsErased';
    }
    return changes;
  }

  /** Rows come only from verified streams, so that no forged event can take a write out of a stop's or an incident's list. */
  protected async prepareRows(
    { revisions }: Changes,
    breathe: () => Promise<void>,
  ): Promise<RowWriter<SearchRows>> {
    const unwritten: Folded<Operation>[] = [];
    const missing = [...revisions].filter(([operationId, revision]) => {
      const known = this.context.reader.remembered(operationStream(operationId));
      if (!known?.end || known.end.revision < revision) return true;
      unwritten.push(known);
      return false;
    });
    // A load gives the whole stream, so an earlier batch may have indexed these events already.
    const toLoad = await this.view.read(({ rows }) =>
      missing.flatMap(([operationId, revision]) =>
        rows.revisionOf(operationId) < revision ? operationId : [],
      ),
    );
    for (let start = 0, bytes = 0; start < toLoad.length; start += LOADS_AT_ONCE) {
      const loading = toLoad.slice(start, start + LOADS_AT_ONCE).map((id) => this.foldIfTrusted(id));
      for (const folded of await Promise.all(loading)) {
        if (folded) unwritten.push(folded);
        bytes += folded?.size ?? 0;
      }
      if (bytes > MAX_UNWRITTEN_BYTES) {
        const write = writerOf(unwritten.splice(0));
        await this.view.write(({ rows }) => write(rows));
        bytes = 0;
      }
      await breathe();
    }
    return writerOf(unwritten);
  }

  /** If the stream is damaged, this logs that and returns undefined, and the operation's rows stay as they are. */
  private async foldIfTrusted(operationId: string): Promise<Folded<Operation> | undefined> {
    const { reader, logger } = this.context;
    try {
      return await reader.fold(operationStream(operationId));
    } catch (error) {
      if (!(error instanceof IntegrityError)) throw error;
      logger.error(
        { operationId, err: error },
        'This operation cannot be trusted, and nothing will act on it.',
      );
      return undefined;
    }
  }

  protected override afterBatch(changes?: Changes): void {
    this.mayHoldErased ||= changes?.hasErasure ?? false;
    this.mayHoldErased &&= !this.view.readNow(({ rows }) => rows.emptyWriteAheadLog());
  }

  /** Whether the files now hold no byte of what was erased before the call. Each `catchUp` tries again. */
  async purge(): Promise<boolean> {
    // Another process may have wiped the rows, and not yet have emptied the write-ahead log.
    this.mayHoldErased = !(await this.askWhole((rows) => rows.emptyWriteAheadLog()));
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

  async find(query: ProposalQuery): Promise<Page> {
    const ask = (rows: SearchRows) => queryProposals(rows, query);
    if (!query.acceptsPartial) return { ...(await this.askWhole(ask)), isComplete: true };
    const { value, isComplete } = await this.askPartial(ask);
    return { ...value, isComplete };
  }

  count(filter: ProposalFilter): Promise<number> {
    return new Promise<number>((resolve) =>
      resolve(this.view.readNow(({ rows }) => countProposals(rows, filter))),
    ).catch((error: unknown) => {
      ignoreViewOutage(error);
      return 0;
    });
  }

  async statistics(sinceMs: number, stepMs: number): Promise<Statistics> {
    // This waits for the index to catch up, once for all the parts.
    await this.askPartial(() => undefined);
    return statisticsOf((question) => this.view.read(({ rows }) => question(rows)), sinceMs, stepMs);
  }

  findEffects(filter: IncidentFilter): Promise<string[]> {
    return this.askWhole((rows) => queryEffects(rows, filter));
  }
}
