import { existsSync } from 'node:fs';
import { InputError } from '@countersign/core';
import Database from 'better-sqlite3';

function findDamage(file: string): string | undefined {
  // A connection that may write would copy the write-ahead log into the file as it closes.
  const db = new Database(file, { readonly: true });
  try {
    const finding = db.pragma('integrity_check(1)', { simple: true }) as string;
    return finding === 'ok' ? undefined : finding.replaceAll('\n', ' ');
  } catch (error) {
    if (error instanceof Database.SqliteError && /^SQLITE_(CORRUPT|NOTADB)/.test(error.code))
      return error.message;
    throw error;
  } finally {
    db.close();
  }
}

/**
 * Refuses a damaged backup. SQLite applies any write-ahead log that it finds beside a file, even one left by the
 * database that the backup replaced.
 */
export function requireIntactBackup(file: string): void {
  const damage = existsSync(file) && findDamage(file);
  if (!damage) return;
  throw new InputError(
    `${file} is damaged (${damage}). That happens when the old log's ${file}-wal is left beside a backup, since SQLite mixes the two. Stop every service, delete ${file}-wal and ${file}-shm, copy the backup into place again, and run \`countersign restore\`. If this message comes again, the backup itself is damaged.`,
  );
}
