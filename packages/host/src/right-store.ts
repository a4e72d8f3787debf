// A store may hold the wrong log, or only a part of the right one. Its keys would then count as new, and writes repeat.
import { InputError, IntegrityError, MOVED_AWAY, TRUST } from '@countersign/core';
import { hasLogBegun, LogReader } from '@countersign/log';

async function loadTrust({ store, keyring }: LogReader, keysFolder: string) {
  try {
    // The witness would call each of the cases below a loss, and advise a restore.
    return await new LogReader(store, keyring).load(TRUST);
  } catch (error) {
    const first = error instanceof IntegrityError ? await store.entryAt(TRUST.name, 0) : undefined;
    if (!first || first.isMisplaced || first.event.logId === keyring.logId) throw error;
    throw new InputError(
      `The keys in ${keysFolder} belong to another log than this store's. Check the store, or copy that folder from a machine that serves it.`,
      { cause: error },
    );
  }
}

/** A log that has moved away may be opened to finish its copy, unless this host has seen the new one go on. */
export async function requireRightStore(
  reader: LogReader,
  keysFolder: string,
  isToBeCopied: boolean,
): Promise<void> {
  const { store, witness } = reader;
  if (await store.isUnfinishedCopy())
    throw new InputError(
      'This store holds only a part of the log. Run `countersign cluster copy-log` again, to finish the copy.',
    );
  const { names, hasMovedAway } = await loadTrust(reader, keysFolder);
  if (hasMovedAway && (!isToBeCopied || (await witness?.findLoss()))) throw new InputError(MOVED_AWAY);
  if (!names && hasLogBegun(keysFolder) && (await store.head()) === undefined) {
    throw new InputError(
      `This store is empty, but the keys in ${keysFolder} belong to a log that has begun. Check the store's address, bring the log here with \`countersign cluster copy-log\`, or put a backup in place. A new log needs a new data folder.`,
    );
  }
}
