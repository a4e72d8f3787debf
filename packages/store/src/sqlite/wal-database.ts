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
import Database from 'better-sqlite3';

const LOCK_TIMEOUT_MS = 10_000;
const RETRY_PAUSE_MS = 10;
/** Ids are random, so a larger cache would gain little, and the operating system caches the file anyway. */
const CACHE_KIB = 4096;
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

/** Opens a file that several processes may share, and may be creating at the same moment. */
export function openWalDatabase(file: string): Database.Database {
  const db = new Database(file, { timeout: LOCK_TIMEOUT_MS });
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
      const isBusy = error instanceof Database.SqliteError && error.code.startsWith('SQLITE_BUSY');
      if (!isBusy || waitedMs >= LOCK_TIMEOUT_MS) {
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

function mayWrite(path: string): boolean {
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
