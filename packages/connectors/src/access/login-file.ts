import { closeSync, fsyncSync, mkdirSync, openSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { codeOf } from '../answers.ts';
import type { CredentialUse } from '../connector.ts';

const LOCK_POLL_MS = 25;
/** Longer than a refresh may take. */
const LOCK_WAIT_MS = 90_000;

const storedLoginSchema = z.object({
  /** A hash of the server's address and the configured client. The tokens are sent nowhere else. */
  madeFor: z.string(),
  client: z.object({
    tokenUrl: z.string(),
    id: z.string(),
    /** Only of a client that we registered. A configured client's secret stays in its variable. */
    secret: z.string().optional(),
    auth: z.enum(['basic', 'post']),
  }),
  resource: z.string().optional(),
  token: z.object({ value: z.string(), renewAtMs: z.number(), usableUntilMs: z.number().optional() }),
  refreshToken: z.string().optional(),
});

export type StoredLogin = z.infer<typeof storedLoginSchema>;

function createIfAbsent(file: string, content: string): void {
  try {
    writeFileSync(file, content, { mode: 0o600, flag: 'wx' });
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
}

/** One login on disk, which several processes of a host may share. */
export class LoginFile {
  readonly path: string;

  constructor(folder: string, connection: string, use: CredentialUse) {
    this.path = join(folder, `${encodeURIComponent(connection)}.${use}.json`);
  }

  /** Undefined if there is none, or it is damaged. Either is mended by logging in. */
  read(): StoredLogin | undefined {
    try {
      return storedLoginSchema.safeParse(JSON.parse(readFileSync(this.path, 'utf8'))).data;
    } catch (error) {
      if (error instanceof SyntaxError || codeOf(error) === 'ENOENT') return undefined;
      throw error;
    }
  }

  /** Call this under the lock. A crash leaves the old login or the new one. */
  write(login: StoredLogin): void {
    const draft = `${this.path}.new`;
    writeFileSync(draft, `${JSON.stringify(login)}\n`, { mode: 0o600, flush: true });
    renameSync(draft, this.path);
    const folder = openSync(dirname(this.path), 'r');
    try {
      fsyncSync(folder);
    } finally {
      closeSync(folder);
    }
  }

  /**
   * Runs `work` while no other process does. The lock is an open transaction on an empty SQLite file, because the
   * system frees that one when its process dies, and never while it is only paused.
   */
  async whileLocked<Value>(work: () => Value | Promise<Value>): Promise<Value> {
    const { default: Database } = await import('better-sqlite3');
    const file = `${this.path}.lock`;
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    createIfAbsent(join(dirname(file), '.gitignore'), '*\n');
    createIfAbsent(file, '');
    const lock = new Database(file, { timeout: 0 });
    const giveUpAtMs = performance.now() + LOCK_WAIT_MS;
    try {
      while (!lock.inTransaction) {
        try {
          lock.exec('PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE');
        } catch (error) {
          if (codeOf(error) !== 'SQLITE_BUSY' || performance.now() > giveUpAtMs) throw error;
          await sleep(LOCK_POLL_MS);
        }
      }
      return await work();
    } finally {
      lock.close();
    }
  }
}
