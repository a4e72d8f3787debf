import { existsSync } from 'node:fs';
import { createLogger, startLoop, type Logger, type RunningService } from '@countersign/process';
import { SqliteSearch } from '@countersign/search';
import { deleteWalDatabase } from '@countersign/store';
import { openCursorFile, requireUnused } from '@countersign/views';
import type { CursorFile, Follower, ViewContext } from '@countersign/views';
import { OpenWork } from '@countersign/work';
import type { Log } from './log.ts';

/**
 * Each query catches up with the log by itself. Doing so regularly as well keeps queries fast, and wipes erased text
 * from the index.
 */
const SEARCH_PAUSE_MS = 1000;

export interface Views {
  readonly search: SqliteSearch | undefined;
  /** Set if this process publishes the log and runs the sweep. */
  readonly projected: { readonly openWork: OpenWork; readonly cursors: CursorFile } | undefined;
  close(): Promise<void>;
}

export async function openViews(
  { viewFiles: files, reader }: Pick<Log, 'viewFiles' | 'reader'>,
  logger: Logger,
  needs: { readonly searches: boolean; readonly publishes: boolean },
): Promise<Views> {
  const context = { reader, logger };
  // A projector does not search, but erasures must still reach an index that it finds in its folder.
  const keepsSearch = needs.searches || (needs.publishes && existsSync(files.search));
  const search = keepsSearch ? new SqliteSearch(files.search, context) : undefined;
  await search?.resetIfAhead();
  const projected = needs.publishes
    ? {
        openWork: new OpenWork(files.openWork, context),
        cursors: await openCursorFile(files.cursors, reader.store),
      }
    : undefined;
  await projected?.openWork.resetIfAhead();
  if (projected) search?.moveOtherCursorsTo(projected.cursors);
  return {
    search,
    projected,
    async close() {
      await Promise.all([search?.close(), projected?.openWork.close()]);
      projected?.cursors.close();
    },
  };
}

export const keepUpToDate = (search: SqliteSearch, logger: Logger): RunningService =>
  startLoop({ name: 'Updating the views', pauseMs: SEARCH_PAUSE_MS, logger }, () => search.catchUp());

/** For a command: brings one view up to date, uses it and closes it. */
async function withView<View extends Follower, Value>(
  view: View,
  use: (view: View) => Value | Promise<Value>,
  onProgress?: (eventCount: number) => void,
): Promise<Value> {
  try {
    await view.resetIfAhead();
    await view.catchUp(onProgress);
    return await use(view);
  } finally {
    await view.close();
  }
}

const contextOf = ({ reader }: Log): ViewContext => ({ reader, logger: createLogger('warn') });

export const withSearch = <Value>(
  log: Log,
  use: (search: SqliteSearch) => Value | Promise<Value>,
  onProgress?: (eventCount: number) => void,
): Promise<Value> => withView(new SqliteSearch(log.viewFiles.search, contextOf(log)), use, onProgress);

export const withOpenWork = <Value>(log: Log, use: (openWork: OpenWork) => Value): Promise<Value> =>
  withView(new OpenWork(log.viewFiles.openWork, contextOf(log)), use);

export async function rebuildViews(log: Log, onProgress?: (eventCount: number) => void) {
  const { search, openWork, cursors } = log.viewFiles;
  [search, openWork, cursors].filter((file) => existsSync(file)).forEach(requireUnused);
  [search, openWork, cursors].forEach(deleteWalDatabase);
  let events = 0;
  await withOpenWork(log, () => undefined);
  await withSearch(
    log,
    () => undefined,
    (eventCount) => {
      events += eventCount;
      onProgress?.(eventCount);
    },
  );
  return { file: search, events };
}
