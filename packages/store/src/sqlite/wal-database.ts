import {
  accessSync,
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  mkdtempSync,
  rmSync,
  statSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';

const LOCK_TIMEOUT_MS = 10_000;
const RETRY_PAUSE_MS = 10;
/** Ids are random, so a larger cache would gain little, and the operating system caches the file anyway. */
const CACHE_KIB = 1024;
/** Four times the default, so that a page which changes often is copied back less often. */
const CHECKPOINT_PAGES = 4000;

/**
 * The file may hold private payloads, and its folder may be one that a person made or restored with the usual mode.
 * SQLite gives the files that it makes beside it the same mode. A group keeps its access, since that may be on purpose.
 */
function hideFromOtherUsers(file: string): void {
  const { mode, uid } = statSync(file);
  if (mode & 0o007 && uid === process.getuid?.()) chmodSync(file, mode & 0o770);
}

/** Whether another connection's lock is in the way. The error may have been wrapped. */
const isLocked = (error: unknown): boolean =>
  error instanceof Database.SqliteError
    ? error.code.startsWith('SQLITE_BUSY')
    : error instanceof Error && isLocked(error.cause);

/**
 * SQLite waits for a lock on the calling thread, which would freeze the whole process. After this call it fails at
 * once instead, so use the database through `whenUnlocked`.
 */
export function neverBlockOnLocks(db: Database.Database): void {
  db.pragma('busy_timeout = 0');
}

/** Runs `work` now, and again for as long as a lock is in its way. Other work goes on meanwhile. */
export async function whenUnlocked<Value>(work: () => Value): Promise<Value> {
  for (let waitedMs = 0; ;) {
    try {
      return work();
    } catch (error) {
      if (!isLocked(error) || waitedMs >= LOCK_TIMEOUT_MS) throw error;
    }
    // Most locks are another process's commit, which takes about a millisecond.
    const pauseMs = Math.ceil(Math.max(1, waitedMs / 8));
    await sleep(pauseMs);
    waitedMs += pauseMs;
  }
}

/** Opens a file that several processes may share, and may be creating at the same moment. */
export function openWalDatabase(file: string, lockTimeoutMs = LOCK_TIMEOUT_MS): Database.Database {
  const db = new Database(file, { timeout: lockTimeoutMs });
  if (!db.memory) hideFromOtherUsers(file);
  for (let waitedMs = 0; ; waitedMs += RETRY_PAUSE_MS) {
    try {
      db.pragma('journal_mode = WAL');
      db.pragma('secure_delete = ON');
      db.pragma(`cache_size = -${CACHE_KIB}`);
      db.pragma(`wal_autocheckpoint = ${CHECKPOINT_PAGES}`);
      return db;
    } catch (error) {
      // Changing the journal mode is the one step for which SQLite does not wait out a lock by itself.
      if (!isLocked(error) || waitedMs >= lockTimeoutMs) {
        db.close();
        throw error;
      }
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_PAUSE_MS);
    }
  }
}

/** The files beside it go too, or SQLite would replay them into a new file of the same name. */
export function deleteWalDatabase(file: string): void {
  for (const suffix of ['', '-wal', '-shm']) rmSync(file + suffix, { force: true });
}

export function mayWrite(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * SQLite writes beside a WAL database even to read it. If the file or its folder is read-only, this opens a
 * temporary copy, which is removed when the process exits.
 */
export function openToRead<Opened>(file: string, open: (file: string) => Opened): Opened {
  if (mayWrite(file) && mayWrite(dirname(file))) return open(file);
  const folder = mkdtempSync(join(tmpdir(), 'countersign-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  const copy = join(folder, 'copy.db');
  for (const suffix of existsSync(`${file}-wal`) ? ['', '-wal'] : ['']) {
    copyFileSync(file + suffix, copy + suffix);
    chmodSync(copy + suffix, 0o600);
  }
  return open(copy);
}
