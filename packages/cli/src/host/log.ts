import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError, sha256, type SignerName, type SigningKey } from '@countersign/core';
import {
  createKeys,
  Journal,
  KEYRING_FILE,
  LogReader,
  readKeyring,
  readSigningKey,
  REAL_WORLD,
} from '@countersign/runtime';
import type { AppendListener } from '@countersign/runtime';
import { openSqliteStore, type EventStore } from '@countersign/store';
import type { LocalOptions } from '../options.ts';

/** The log as this host reaches it, with the keys that this host holds. */
export interface Log {
  readonly logId: string;
  readonly reader: LogReader;
  readonly folder: string;
  readonly viewsFile: string;
  signer(name: SignerName, onAppended?: AppendListener): { key: SigningKey; journal: Journal };
  close(): Promise<void>;
}

export const dataFolderOf = ({ config, data }: LocalOptions): string =>
  data ?? join(dirname(config), '.countersign');

export function openStore(location: string): Promise<EventStore> {
  return Promise.resolve(openSqliteStore(location));
}

/** Keys and log belong together: with only one of them, old tokens or old operations would be misjudged. */
export async function openLog(options: LocalOptions, mode?: 'create'): Promise<Log> {
  const folder = dataFolderOf(options);
  const keysFolder = join(folder, 'keys');
  const hasKeys = () => existsSync(join(keysFolder, KEYRING_FILE));
  const location = options.store ?? join(folder, 'log.db');

  if (!hasKeys()) {
    if (mode !== 'create') throw new InputError(`There is no Countersign data in ${folder}. Check --data.`);
    if (mkdirSync(folder, { recursive: true, mode: 0o700 })) writeFileSync(join(folder, '.gitignore'), '*\n');
  } else if (options.store === undefined && !existsSync(location)) {
    throw new InputError(
      `${folder} has keys but no log.db. Restore it, pass --store, or remove the folder to start anew.`,
    );
  }
  const store = await openStore(location);
  if (!hasKeys() && (await store.head()) === undefined) createKeys(keysFolder);
  if (!hasKeys())
    throw new InputError(`The log holds events, but its keys are not in ${keysFolder}. Restore them.`);

  const keyring = readKeyring(join(keysFolder, KEYRING_FILE));
  const reader = new LogReader(store, keyring);
  // Positions mean nothing in another store, so each store has views of its own.
  const viewsName =
    options.store === undefined ? 'views.db' : `views-${sha256(options.store).slice(0, 8)}.db`;
  return {
    logId: keyring.logId,
    reader,
    folder,
    viewsFile: join(folder, viewsName),
    signer(name, onAppended) {
      const key = readSigningKey(keysFolder, name, keyring);
      return { key, journal: new Journal(reader, key, REAL_WORLD, onAppended) };
    },
    close: () => store.close(),
  };
}

export async function withLog<Result>(
  options: LocalOptions,
  work: (log: Log) => Promise<Result>,
  mode?: 'create',
) {
  const log = await openLog(options, mode);
  try {
    return await work(log);
  } finally {
    await log.close();
  }
}
