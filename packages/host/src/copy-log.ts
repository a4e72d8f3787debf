import { existsSync, renameSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, TRUST, TRUST_LEASE_MS, type TrustEvent } from '@countersign/core';
import { Journal, LogReader } from '@countersign/log';
import { REAL_WORLD } from '@countersign/process';
import { isServerUrl, openStore, type EventStore } from '@countersign/store';
import { LogCopy, type Progress } from './log-copy.ts';
import { locationOf, withLog, type LocalOptions, type Log } from './log.ts';
import { deleteViews, requireViewsUnused } from './views.ts';

/** By then a service that still runs has read that the log has moved, and its last append has landed. */
const LAST_APPENDS_MS = 2 * TRUST_LEASE_MS;

const FROM_OPTION = { flag: '--from', variable: 'COUNTERSIGN_OLD_STORE' };

const markAs = (journal: Journal, type: 'LogMoved' | 'LogArrived') =>
  journal.record(TRUST, ({ hasMovedAway }): TrustEvent[] =>
    hasMovedAway === (type === 'LogMoved') ? [] : [{ type, data: {} }],
  );

/** In the copy, nothing would show that a stream had been deleted. */
async function requireNothingLost(reader: LogReader): Promise<void> {
  const { lost } = await reader.findEveryLoss();
  if (lost !== undefined) throw new InputError(`This log has lost events, so it cannot be copied: ${lost}.`);
}

/** The old log is closed only once the copy has verified, and the new one is opened only after that. */
async function move(log: Log, destination: EventStore, onProgress: Progress, mayBeServed: boolean) {
  const { store, keyring } = log.reader;
  const { key, journal } = log.signer('admin');
  const copy = new LogCopy(store, destination, keyring, onProgress);
  requireViewsUnused(log);
  await requireNothingLost(log.reader);
  await copy.catchUp();
  // A server's record of a deletion is met only as its log is read.
  await requireNothingLost(log.reader);
  await markAs(journal, 'LogMoved');
  if (mayBeServed) await sleep(LAST_APPENDS_MS);
  await copy.catchUp();
  // The copy now ends with `LogMoved`, which keeps it closed.
  await destination.markAsUnfinishedCopy(false);
  // No erasure would reach the private text in these.
  await deleteViews(log);
  await markAs(new Journal(new LogReader(destination, keyring), key, REAL_WORLD), 'LogArrived');
  return copy.counts;
}

/** Copies the log into the store that the options name, verifies the copy, and retires the original. */
export async function copyLog(options: LocalOptions & { readonly from?: string }, onProgress: Progress) {
  const original = { ...options, store: options.from };
  const [from, to] = [locationOf(original, FROM_OPTION), locationOf(options)];
  if (resolve(from) === resolve(to))
    throw new InputError(
      'The old and the new store are the same. The new one is in --store or COUNTERSIGN_STORE, and the old one in --from or COUNTERSIGN_OLD_STORE. Leave one out to mean log.db.',
    );
  const file = isServerUrl(from) ? undefined : from;
  if (file !== undefined && !existsSync(file)) {
    const advice = existsSync(`${file}.copied`) ? 'It has been copied already' : 'Check --data or --from';
    throw new InputError(`There is no log to copy at ${file}. ${advice}.`);
  }
  // SQLite removes its write-ahead file when the last process closes the log.
  const requireUnused = () => {
    if (file !== undefined && existsSync(`${file}-wal`))
      throw new InputError(`Another process has ${file} open. Stop every service, and run this again.`);
  };
  await withLog(original, () => Promise.resolve(), 'copy');
  requireUnused();

  const copyAll = async (log: Log) => {
    const destination = await openStore(to);
    return move(log, destination, onProgress, file === undefined).finally(() => destination.close());
  };
  const counts = await withLog(original, copyAll, 'copy');
  requireUnused();
  if (file === undefined) return { ...counts, retired: null };
  renameSync(file, `${file}.copied`);
  return { ...counts, retired: `${file}.copied` };
}
