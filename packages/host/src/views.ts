import { existsSync } from 'node:fs';
import { createLogger, type Logger, type RunningService } from '@countersign/process';
import { PostgresSearch, SqliteSearch } from '@countersign/search';
import { deleteWalDatabase, postgresServerOf } from '@countersign/store';
import { openCursorFile, requireUnused } from '@countersign/views';
import type { CursorFile, ViewContext } from '@countersign/views';
import { OpenWork } from '@countersign/work';
import type { Log } from './log.ts';

/**
 * Each query catches up with the log by itself. Doing so regularly as well keeps queries fast, and wipes erased text
 * from the index.
 */
const SEARCH_PAUSE_MS = 1000;

export type SearchIndex = SqliteSearch | PostgresSearch;

interface Projected {
  readonly openWork: OpenWork;
  readonly followers: readonly (OpenWork | SearchIndex)[];
  readonly cursors: CursorFile;
}

export interface Views {
  readonly search: SearchIndex | undefined;
  /** Set if this process publishes the log and runs the sweep. */
  readonly projected: Projected | undefined;
  close(): Promise<void>;
}

/** The index is in the log's database if that is PostgreSQL, and otherwise in a file of this host's. */
async function openSearch(file: string, context: ViewContext): Promise<SearchIndex> {
  const server = postgresServerOf(context.reader.store);
  if (server) return PostgresSearch.open(server, context);
  const search = new SqliteSearch(file, context);
  await search.resetIfAhead();
  return search;
}

export const hasSearch = ({ reader, viewFiles }: Log): boolean =>
  postgresServerOf(reader.store) !== undefined || existsSync(viewFiles.search);

export async function openViews(
  { viewFiles: files, reader, batchSize }: Pick<Log, 'viewFiles' | 'reader'> & Pick<ViewContext, 'batchSize'>,
  logger: Logger,
  needs: { readonly searches: boolean; readonly publishes: boolean },
): Promise<Views> {
  const context = { reader, logger, batchSize };
  // A projector does not search, but erasures must still reach an index that it finds in its folder.
  const keepsSearch = needs.searches || (needs.publishes && existsSync(files.search));
  const search = keepsSearch ? await openSearch(files.search, context) : undefined;
  const openWork = needs.publishes ? new OpenWork(files.openWork, context) : undefined;
  const projected = openWork && {
    openWork,
    followers: search ? [openWork, search] : [openWork],
    cursors: await openCursorFile(files.cursors, reader.store, logger),
  };
  await projected?.openWork.resetIfAhead();
  if (projected && search instanceof SqliteSearch) search.copyOtherCursorsTo(projected.cursors);
  return {
    search,
    projected,
    async close() {
      await Promise.all([search?.close(), projected?.openWork.close(), projected?.cursors.close()]);
    },
  };
}

export const keepUpToDate = (search: SearchIndex): RunningService => search.keepUpToDate(SEARCH_PAUSE_MS);

/** For a command: uses one view and closes it. The view reads as much of the log as the use needs. */
async function withView<View extends SearchIndex | OpenWork, Value>(
  view: View,
  use: (view: View) => Promise<Value>,
): Promise<Value> {
  try {
    return await use(view);
  } finally {
    await view.close();
  }
}

const contextOf = ({ reader }: Log): ViewContext => ({ reader, logger: createLogger('warn') });

export const withSearch = async <Value>(
  log: Log,
  use: (search: SearchIndex) => Promise<Value>,
  onProgress?: (eventCount: number) => void,
): Promise<Value> => withView(await openSearch(log.viewFiles.search, { ...contextOf(log), onProgress }), use);

export const withOpenWork = <Value>(log: Log, use: (openWork: OpenWork) => Promise<Value>): Promise<Value> =>
  withView(new OpenWork(log.viewFiles.openWork, contextOf(log)), use);

const filesOf = ({ viewFiles: { search, openWork, cursors } }: Log) => [search, openWork, cursors];

export const requireViewsUnused = (log: Log): void =>
  filesOf(log)
    .filter((file) => existsSync(file))
    .forEach(requireUnused);

/** Refuses while a running process uses this host's files. */
export async function deleteViews(log: Log): Promise<void> {
  requireViewsUnused(log);
  filesOf(log).forEach(deleteWalDatabase);
  const server = postgresServerOf(log.reader.store);
  if (server) await withView(await PostgresSearch.open(server, contextOf(log)), (shared) => shared.empty());
}

export async function rebuildViews(log: Log, onProgress?: (eventCount: number) => void) {
  await deleteViews(log);
  let events = 0;
  await withOpenWork(log, (openWork) => openWork.complete());
  await withSearch(
    log,
    (search) => search.complete(),
    (eventCount) => {
      events += eventCount;
      onProgress?.(eventCount);
    },
  );
  return { file: postgresServerOf(log.reader.store) ? log.viewFiles.openWork : log.viewFiles.search, events };
}
