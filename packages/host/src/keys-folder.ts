import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { SIGNERS, StoreUnavailableError, TOKENS, TRUST } from '@countersign/core';
import type { Names, TokenEvent, TrustEvent } from '@countersign/core';
import {
  createNamesSecret,
  Journal,
  keyFileOf,
  KEYRING_FILE,
  namesFor,
  readKeyring,
  readNamesSecret,
  readSigningKey,
  recordOfSecret,
} from '@countersign/log';
import type { LogReader } from '@countersign/log';
import { REAL_WORLD } from '@countersign/process';
import { retireReplacedKeys } from './rotation.ts';
import { ensureSealingKey } from './sealing-keys.ts';

/**
 * Only the folder that holds every key may create the names' secret. A secret made in one service's folder would be
 * unknown to the others.
 */
export const holdsEveryKey = (folder: string): boolean =>
  SIGNERS.every((signer) => existsSync(keyFileOf(folder, signer)));

/** With the admin key, writes into the log what it does not yet know of the keys folder. */
async function recordKeysFolder(reader: LogReader, folder: string): Promise<void> {
  if (!existsSync(keyFileOf(folder, 'admin'))) return;
  const trust = await reader.load(TRUST);
  const key = readSigningKey(folder, 'admin', reader.keyring);
  if (trust.retiredAt.has(key.id)) return;
  const journal = new Journal(reader, key, REAL_WORLD);
  if (!trust.names && holdsEveryKey(folder)) createNamesSecret(folder, true);
  const record = trust.names ?? recordOfSecret(readNamesSecret(folder));
  await retireReplacedKeys(journal, folder, readKeyring(join(folder, KEYRING_FILE)), trust);
  if (trust.names) return;
  await journal.record(TOKENS, ({ barsFirstRelease }): TokenEvent[] =>
    barsFirstRelease ? [] : [{ type: 'FirstReleaseBarred', data: {} }],
  );
  await journal.record(TRUST, ({ names }): TrustEvent[] =>
    names ? [] : [{ type: 'NamesKeyed', data: record }],
  );
}

/** Makes the log and the keys folder agree, or says why they do not. Returns the log's names. */
export async function agreeWithKeysFolder(reader: LogReader, folder: string): Promise<Names> {
  if (holdsEveryKey(folder)) ensureSealingKey(folder);
  await recordKeysFolder(reader, folder);
  const { names: record } = await reader.load(TRUST);
  if (record) return namesFor(folder, reader.keyring.logId, record);
  // Thrown as an outage, so that a service which was started before `countersign activate` waits for it.
  throw new StoreUnavailableError(
    'The log has not recorded the secret behind its names. Run `countersign cluster prepare` and then `countersign activate`, where the admin key is.',
  );
}
