import { StoreUnavailableError, type IncidentFilter, type Period } from '@countersign/core';
import { migrate, type LogEntry, type PostgresServer } from '@countersign/store';
import { Follower, ignoreViewOutage, ViewUnavailableError } from '@countersign/views';
import type { Batch, Breathe, Coverage, ViewContext } from '@countersign/views';
import { loadChanged, summariseChanges, type Changed, type Changes } from '../changes.ts';
import type { Named, Page, ProposalFilter, ProposalQuery, Search, Statistics } from '../port.ts';
import { countProposals, queryEffects, queryNames, queryProposals, statisticsOf } from './queries.ts';
import { revisionsOf, writeRows, type Query } from './rows.ts';
import { EMPTY_THE_INDEX, SEARCH_TABLES } from './tables.ts';

function asViewOutage(cause: unknown): never {
  if (!(cause instanceof StoreUnavailableError)) throw cause;
  throw new ViewUnavailableError(cause.message, { forCallers: cause.forCallers });
}

/**
 * The index in the log's own database. Every host that follows it adds what the others have not yet added. Rows are
 * written before the coverage that includes them, and writing one twice is harmless, so no host waits for another.
 */
export class PostgresSearch extends Follower<Changes> implements Search {
  protected generation = 0;
  private coverage: Coverage = { gaps: [] };

  static async open(server: PostgresServer, context: ViewContext): Promise<PostgresSearch> {
    await migrate(server, SEARCH_TABLES);
    const search = new PostgresSearch(server, context);
    await search.readCoverage();
    return search;
  }

  private constructor(
    private readonly server: PostgresServer,
    context: ViewContext,
  ) {
    super(context);
  }

  /** For a statement whose time does not grow with the index. It never waits behind a long search. */
  private readonly briefly: Query = (sql, values) =>
    this.server.query<never>(sql, values).catch(asViewOutage);
  private readonly query: Query = (sql, values) =>
    this.server.query<never>(sql, values, 'slow').catch(asViewOutage);

  protected knownCoverage(): Coverage {
    return this.coverage;
  }

  protected async readCoverage(): Promise<Coverage> {
    const [row] = await this.briefly<[generation: number, coverage: string]>(
      'SELECT generation, coverage FROM countersign.search_coverage',
    );
    if (!row) throw new ViewUnavailableError('The table search_coverage has lost its row.');
    this.generation = row[0];
    return (this.coverage = JSON.parse(row[1]) as Coverage);
  }

  protected summarise(entries: readonly LogEntry[], changes?: Changes): Changes {
    return summariseChanges(entries, changes);
  }

  protected async write({ summary, generation, cover }: Batch<Changes>, breathe: Breathe): Promise<void> {
    const index = {
      revisionsOf: (ids: readonly string[]) => revisionsOf(this.briefly, ids),
      write: (operations: readonly Changed[]) => writeRows(this.briefly, operations),
    };
    await index.write(await loadChanged(this.context, index, summary, breathe));
    for (let before = this.coverage; this.generation === generation; before = await this.readCoverage()) {
      const after = cover(before);
      if (!after) return;
      const replaced = await this.briefly(
        'UPDATE countersign.search_coverage SET coverage = $3 WHERE generation = $1 AND coverage::jsonb = $2 RETURNING 1',
        [generation, JSON.stringify(before), JSON.stringify(after)],
      );
      if (replaced.length > 0) return;
    }
  }

  async empty(): Promise<void> {
    await this.query(EMPTY_THE_INDEX);
    await this.readCoverage();
  }

  /** Reading the coverage afterwards shows whether the index was emptied meanwhile. */
  private asking<Value>(ask: (query: Query) => Promise<Value>): () => Promise<Value> {
    return async () => {
      const value = await ask(this.query);
      await this.readCoverage();
      return value;
    };
  }

  async find(filter: ProposalQuery): Promise<Page> {
    const ask = this.asking((query) => queryProposals(query, filter));
    if (!filter.acceptsPartial) return { ...(await this.askWhole(ask)), isComplete: true };
    const { value, isComplete } = await this.askPartial(ask);
    return { ...value, isComplete };
  }

  async count(filter: ProposalFilter): Promise<number> {
    return (await countProposals(this.query, filter).catch(ignoreViewOutage)) ?? 0;
  }

  async names(): Promise<Named[]> {
    return (await queryNames(this.briefly).catch(ignoreViewOutage)) ?? [];
  }

  async statistics(period: Period): Promise<Statistics> {
    return (await this.askPartial(() => statisticsOf(this.query, period))).value;
  }

  findEffects(filter: IncidentFilter): Promise<string[]> {
    return this.askWhole(this.asking((query) => queryEffects(query, filter)));
  }
}
