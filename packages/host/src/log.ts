import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError, IntegrityError, sha256, TRUST } from '@countersign/core';
import type { Keyring, Names, SignerName, SigningKey } from '@countersign/core';
import {
  createKeys,
  followKeyring,
  followSigningKey,
  Journal,
  KEYRING_FILE,
  LogReader,
  noteLogBegun,
  Witness,
} from '@countersign/log';
import type { JournalOptions } from '@countersign/log';
import { REAL_WORLD, type Logger } from '@countersign/process';
import {
  deleteWalDatabase,
  mayWrite,
  openStore,
  openToRead,
  openWitnessFile,
  whenUnlocked,
  type EventStore,
} from '@countersign/store';
import { agreeWithKeysFolder } from './keys-folder.ts';
import { requireRightStore } from './right-store.ts';
import { logDamage } from './safeguards.ts';

/** Where the configuration, the data folder and the store are. */
export interface LocalOptions {
  readonly config: string;
  readonly data?: string;
  readonly store?: string;
}

/** Their names all begin with `views`, so that an operator can delete them together. */
interface ViewFiles {
  readonly search: string;
  readonly openWork: string;
  readonly cursors: string;
}

/** The log as this host reaches it, with the keys that this host holds. */
export interface Log {
  readonly logId: string;
  /** Reading this throws if the log was opened only to read. */
  readonly names: Names;
  readonly reader: LogReader;
  readonly folder: string;
  readonly viewFiles: ViewFiles;
  readonly witnessFile: string;
  signer(name: SignerName, options?: JournalOptions): { key: SigningKey; journal: Journal };
  close(): Promise<void>;
}

/**
 * `write` refuses a log that has lost events, and `create` also begins one. `copy` also accepts one that has moved
 * away. `restore` overlooks what the witness has seen.
 * `read` checks nothing in advance and changes nothing, so it serves on a damaged or read-only log.
 * `repair` checks nothing in advance either, but may append.
 */
type Purpose = 'create' | 'write' | 'copy' | 'restore' | 'repair' | 'read';

export const dataFolderOf = ({ config, data }: LocalOptions): string =>
  data ?? join(dirname(config), '.countersign');

export const keysFolderOf = (options: LocalOptions): string => join(dataFolderOf(options), 'keys');

const embeddedLogOf = (options: LocalOptions): string => join(dataFolderOf(options), 'log.db');

/** A folder that only prepares the services' keys has no log of its own. */
export const reachesLog = (options: LocalOptions): boolean =>
  options.store !== undefined || existsSync(embeddedLogOf(options));

const STORE_OPTION = { flag: '--store', variable: 'COUNTERSIGN_STORE' };

export const withoutAccount = (location: string): string => location.replace(/:\/\/.*@/, '://');

/** Where the log is. `@FILE` stands for that file's content, which keeps a password off the command line. */
export function locationOf(options: LocalOptions, { flag, variable } = STORE_OPTION): string {
  const { store = embeddedLogOf(options) } = options;
  if (withoutAccount(store) !== store && process.argv.some((word) => word.endsWith(store))) {
    throw new InputError(
      `Other users of this machine can read a command line. Put a URL with a password in ${variable}, or in a file that ${flag} @FILE names.`,
    );
  }
  return options.store?.startsWith('@') ? readFileSync(store.slice(1), 'utf8').trim() : store;
}

async function openWitness(
  store: EventStore,
  keyring: Keyring,
  {
    file,
    storeName,
    purpose,
    viewFiles,
  }: { file: string; storeName: string; purpose: Purpose; viewFiles: ViewFiles },
): Promise<Witness | undefined> {
  if (purpose === 'restore' || (purpose === 'read' && !existsSync(file))) return undefined;
  const open = (path: string) => openWitnessFile(path, storeName);
  // What is wrong with that stream is reported by whoever reads it next.
  const { restoreIds } = await new LogReader(store, keyring).load(TRUST).catch((error: unknown) => {
    if (purpose !== 'read' && !(error instanceof IntegrityError)) throw error;
    return TRUST.kind.initial;
  });
  const opened = purpose === 'read' ? openToRead(file, open) : open(file);
  const isRestoreNew = await whenUnlocked(() => opened.noteRestores(restoreIds));
  // Other events have taken the positions that the views had reached. A read-only folder is served by nobody.
  if (isRestoreNew && mayWrite(dirname(file)))
    Object.values<string>({ ...viewFiles }).forEach(deleteWalDatabase);
  return new Witness(store, opened, keyring);
}

/**
 * Opens the log with its keys, and refuses if only one of the two is there. Old tokens or old operations would then
 * be misjudged.
 */
export async function openLog(
  options: LocalOptions,
  purpose: Purpose = 'write',
  logger?: Logger,
): Promise<Log> {
  const folder = dataFolderOf(options);
  const keysFolder = keysFolderOf(options);
  const hasKeys = () => existsSync(join(keysFolder, KEYRING_FILE));
  const location = locationOf(options);

  if (!hasKeys()) {
    if (purpose !== 'create')
      throw new InputError(`There is no Countersign data in ${folder}. Check --data.`);
    if (mkdirSync(folder, { recursive: true, mode: 0o700 })) writeFileSync(join(folder, '.gitignore'), '*\n');
  } else if (options.store === undefined && !existsSync(location)) {
    throw new InputError(
      `${folder} has keys but no log.db. If the log is in another store, set COUNTERSIGN_STORE or pass --store. Otherwise restore it.`,
    );
  }
  const store = await openStore(location, {
    readOnly: purpose === 'read',
    onTailOutage: (error) => logger?.warn({ err: error }, 'Lost the store, and will resubscribe.'),
  });
  let witness: Witness | undefined;
  const close = () => {
    witness?.close();
    return store.close();
  };
  try {
    if (!hasKeys() && (await store.head()) === undefined) createKeys(keysFolder);
    if (!hasKeys())
      throw new InputError(
        `The log holds events, but its keys are not in ${keysFolder}. Copy that folder from the machine that began the log, or from a backup.`,
      );

    const keyring = followKeyring(join(keysFolder, KEYRING_FILE));
    const { logId } = keyring;
    // Positions mean nothing in another store, so each store has views of its own.
    const storeName = options.store === undefined ? '' : `-${sha256(withoutAccount(location)).slice(0, 8)}`;
    const witnessFile = join(folder, `witness-${logId.slice(0, 8)}.db`);
    const viewFiles = {
      search: join(folder, `views${storeName}.db`),
      openWork: join(folder, `views${storeName}-work.db`),
      cursors: join(folder, `views${storeName}-cursors.db`),
    };
    witness = await openWitness(store, keyring, { file: witnessFile, storeName, purpose, viewFiles });
    const reader = new LogReader(store, keyring, witness);
    if (purpose !== 'read') await requireRightStore(reader, keysFolder, purpose === 'copy');
    const isChecked = purpose !== 'read' && purpose !== 'repair';
    if (isChecked) await witness?.inspect();
    // It says which streams have successors. What is wrong with it is for the audit to report.
    else await reader.renewTrust().catch(() => undefined);
    const names = isChecked ? await agreeWithKeysFolder(reader, keysFolder) : undefined;
    if (names) noteLogBegun(keysFolder);
    if (logger) logDamage(reader, logger);
    return {
      logId,
      get names() {
        if (!names) throw new Error('The log was opened only to read, without its secret.');
        return names;
      },
      reader,
      folder,
      viewFiles,
      witnessFile,
      signer(name, journalOptions) {
        const key = followSigningKey(keysFolder, name, keyring, (keyId) => reader.isWithdrawn(keyId));
        return { key, journal: new Journal(reader, key, REAL_WORLD, journalOptions) };
      },
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

export async function withLog<Result>(
  options: LocalOptions,
  work: (log: Log) => Promise<Result>,
  purpose?: Purpose,
) {
  const log = await openLog(options, purpose);
  try {
    return await work(log);
  } finally {
    await log.close();
  }
}
