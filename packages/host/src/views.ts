import { InputError } from '@countersign/core';
import { createLogger } from '@countersign/process';
import { deleteViews, Views } from '@countersign/search';
import Database from 'better-sqlite3';
import type { Log } from './log.ts';

interface Progress {
  add(eventCount: number): void;
}

export async function updateViews<Result>(
  log: Log,
  progress: Progress,
  then: (views: Views) => Result | Promise<Result>,
): Promise<Result> {
  const views = new Views(log.viewsFile, log.reader, createLogger('warn'));
  try {
    await views.resetIfAhead();
    await views.catchUp(progress.add);
    return await then(views);
  } finally {
    await views.close();
  }
}

function refuseIfInUse(file: string): void {
  const db = new Database(file, { timeout: 0 });
  try {
    db.exec('PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE');
  } catch (error) {
    // Any other failure means a damaged file, which is what a rebuild is for.
    if (error instanceof Database.SqliteError && error.code.startsWith('SQLITE_BUSY')) {
      throw new InputError(`A running Countersign is using ${file}. Stop it, and then rebuild.`);
    }
  } finally {
    db.close();
  }
}

export async function rebuildViews(log: Log, progress: Progress = { add: () => undefined }) {
  refuseIfInUse(log.viewsFile);
  deleteViews(log.viewsFile);
  let events = 0;
  const add = (eventCount: number) => {
    events += eventCount;
    progress.add(eventCount);
  };
  return updateViews(log, { add }, () => ({ file: log.viewsFile, events }));
}
