import { existsSync } from 'node:fs';
import { createLogger, type Logger, type RunningService } from '@countersign/process';
import { SqliteSearch } from '@countersign/search';
import { deleteWalDatabase } from '@countersign/store';
import { openCursorFile, requireUnused } from '@countersign/views';
import type { CursorFile, ViewContext } from '@countersign/views';
import { OpenWork } from '@countersign/work';
import type { Log } from './log.ts';

/**
 * Each query catches up with the log by itself. Doing so regularly as well keeps queries fast, and wipes erased text
 * from the index.
 */
const SEARCH_PAUSE_MS = 1000;

interface Projected {
  readonly openWork: OpenWork;
  readonly followers: readonly (OpenWork | SqliteSearch)[];
  readonly cursors: CursorFile;
}

export interface Views {
  readonly search: SqliteSearch | undefined;
  /** Set if this process publishes the log and runs the sweep. */
  readonly projected: Projected | undefined;
  close(): Promise<void>;
}

export async function openViews(
  { viewFiles: files, reader, batchSize }: Pick<Log, 'viewFiles' | 'reader'> & Pick<ViewContext, 'batchSize'>,
  logger: Logger,
  needs: { readonly searches: boolean; readonly publishes: boolean },
): Promise<Views> {
  const context = { reader, logger, batchSize };
  // A projector does not search, but erasures must still reach an index that it finds in its folder.
  const keepsSearch = needs.searches || (needs.publishes && existsSync(files.search));
  const search = keepsSearch ? new SqliteSearch(files.search, context) : undefined;
  await search?.resetIfAhead();
  const openWork = needs.publishes ? new OpenWork(files.openWork, context) : undefined;
  const projected = openWork && {
    openWork,
    followers: search ? [openWork, search] : [openWork],
    cursors: await openCursorFile(files.cursors, reader.store, logger),
  };
  await projected?.openWork.resetIfAhead();
  if (projected) search?.copyOtherCursorsTo(projected.cursors);
  return {
    search,
    projected,
    async close() {
      await Promise.all([search?.close(), projected?.openWork.close(), projected?.cursors.close()]);
    },
  };
}

export const keepUpToDate = (search: SqliteSearch): RunningService => search.keepUpToDate(SEARCH_PAUSE_MS);

/** For a command: uses one view and closes it. The view reads as much of the log as the use needs. */
async function withView<View extends SqliteSearch | OpenWork, Value>(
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

export const withSearch = <Value>(
  log: Log,
  use: (search: SqliteSearch) => Promise<Value>,
  onProgress?: (eventCount: number) => void,
): Promise<Value> => withView(new SqliteSearch(log.viewFiles.search, { ...contextOf(log), onProgress }), use);

export const withOpenWork = <Value>(log: Log, use: (openWork: OpenWork) => Promise<Value>): Promise<Value> =>
  withView(new OpenWork(log.viewFiles.openWork, contextOf(log)), use);

/** Refuses while a running process uses them. */
export async function deleteViews({ viewFiles: { search, openWork, cursors } }: Log): Promise<void> {
  [search, openWork, cursors].filter((file) => existsSync(file)).forEach(requireUnused);
  [search, openWork, cursors].forEach(deleteWalDatabase);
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
  return { file: log.viewFiles.search, events };
}
