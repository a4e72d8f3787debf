import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError, sha256, type Names, type SignerName, type SigningKey } from '@countersign/core';
import {
  createKeys,
  createNamesSecret,
  followKeyring,
  Journal,
  KEYRING_FILE,
  LogReader,
  readNames,
  readSigningKey,
  REAL_WORLD,
} from '@countersign/runtime';
import type { AppendListener, Logger, OutageListener } from '@countersign/runtime';
import { openEventStoreDb, openSqliteStore, type EventStore } from '@countersign/store';
import type { LocalOptions } from '../options.ts';

/** The log as this host reaches it, with the keys that this host holds. */
export interface Log {
  readonly logId: string;
  readonly names: Names;
  readonly reader: LogReader;
  readonly folder: string;
  readonly viewsFile: string;
  signer(
    name: SignerName,
    onAppended?: AppendListener,
    onOutage?: OutageListener,
  ): { key: SigningKey; journal: Journal };
  close(): Promise<void>;
}

export const dataFolderOf = ({ config, data }: LocalOptions): string =>
  data ?? join(dirname(config), '.countersign');

export const keysFolderOf = (options: LocalOptions): string => join(dataFolderOf(options), 'keys');

export const embeddedLogOf = (options: LocalOptions): string => join(dataFolderOf(options), 'log.db');

export const isServerUrl = (location: string): boolean => /^esdb(\+discover)?:\/\//.test(location);

const withoutAccount = (location: string) => location.replace(/:\/\/.*@/, '://');

/** Where the log is. `@FILE` stands for that file's content, which keeps a password off the command line. */
export function locationOf(options: LocalOptions): string {
  const { store = embeddedLogOf(options) } = options;
  if (withoutAccount(store) !== store && process.argv.some((word) => word.endsWith(store))) {
    throw new InputError(
      'Other users of this machine can read a command line. Put a URL with a password in COUNTERSIGN_STORE, or in a file that --store @FILE names.',
    );
  }
  return options.store?.startsWith('@') ? readFileSync(store.slice(1), 'utf8').trim() : store;
}

export async function openStore(location: string, logger?: Logger): Promise<EventStore> {
  if (isServerUrl(location)) {
    const onTailOutage = (error: unknown) =>
      logger?.warn({ err: error }, 'Lost the store, and will resubscribe.');
    return openEventStoreDb(location, { onTailOutage });
  }
  if (location === '' || location.includes('://'))
    throw new InputError('The store must be an esdb:// URL or the path of an SQLite file.');
  return openSqliteStore(location);
}

/** Keys and log belong together: with only one of them, old tokens or old operations would be misjudged. */
export async function openLog(options: LocalOptions, mode?: 'create', logger?: Logger): Promise<Log> {
  const folder = dataFolderOf(options);
  const keysFolder = keysFolderOf(options);
  const hasKeys = () => existsSync(join(keysFolder, KEYRING_FILE));
  const location = locationOf(options);

  if (!hasKeys()) {
    if (mode !== 'create') throw new InputError(`There is no Countersign data in ${folder}. Check --data.`);
    if (mkdirSync(folder, { recursive: true, mode: 0o700 })) writeFileSync(join(folder, '.gitignore'), '*\n');
  } else if (options.store === undefined && !existsSync(location)) {
    throw new InputError(
      `${folder} has keys but no log.db. Restore it, pass --store, or remove the folder to start anew.`,
    );
  }
  const store = await openStore(location, logger);
  if (!hasKeys() && (await store.head()) === undefined) createKeys(keysFolder);
  if (!hasKeys())
    throw new InputError(`The log holds events, but its keys are not in ${keysFolder}. Restore them.`);

  const keyring = followKeyring(join(keysFolder, KEYRING_FILE));
  createNamesSecret(keysFolder, true);
  const reader = new LogReader(store, keyring);
  // Positions mean nothing in another store, so each store has views of its own.
  const viewsName =
    options.store === undefined ? 'views.db' : `views-${sha256(withoutAccount(location)).slice(0, 8)}.db`;
  return {
    logId: keyring.logId,
    names: readNames(keysFolder, keyring.logId),
    reader,
    folder,
    viewsFile: join(folder, viewsName),
    signer(name, onAppended, onOutage) {
      const key = readSigningKey(keysFolder, name, keyring);
      return { key, journal: new Journal(reader, key, REAL_WORLD, onAppended, onOutage) };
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
