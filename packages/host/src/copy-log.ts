import { existsSync, renameSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import {
  extendChain,
  findAuthenticityFault,
  hashEvent,
  InputError,
  IntegrityError,
  isFromNewerRelease,
  NewerReleaseError,
  signersOf,
} from '@countersign/core';
import type { Keyring, SignedEvent, StoredEvent, StreamHead } from '@countersign/core';
import { allEventsIn } from '@countersign/log';
import { isServerUrl, openStore, type EventStore } from '@countersign/store';
import { LRUCache } from 'lru-cache';
import { embeddedLogOf, locationOf, withLog, type LocalOptions } from './log.ts';

const MAX_REMEMBERED_HEADS = 50_000;

export type Progress = (step: 'copied' | 'verified', count: number) => void;

async function withPayload(store: EventStore, event: SignedEvent): Promise<StoredEvent> {
  const payload = event.payloadHash && (await store.attachPayloads([event]))[0]?.payload;
  return payload ? { event, payload } : { event };
}

/**
 * Pairs each original event with the one at the same place in the copy. Throws unless the copy is a prefix of the
 * same log.
 */
async function* pairsOf(source: EventStore, copy: EventStore) {
  const copies = allEventsIn(copy);
  const foreign = ({ stream, revision }: SignedEvent) =>
    new InputError(
      `The other store holds event ${revision} of stream ${stream}, which this log does not have in that place. Copy into an empty store or namespace.`,
    );
  for await (const original of allEventsIn(source)) {
    const { value: copied } = await copies.next();
    if (copied && !isDeepStrictEqual(copied, original)) throw foreign(copied);
    yield { original, copied };
  }
  const { value: extra } = await copies.next();
  if (extra) throw foreign(extra);
}

/** Appends one event at a time. That keeps the order, and an interrupted copy is always a prefix of the log. */
async function copyRest(source: EventStore, copy: EventStore, onProgress: Progress): Promise<number> {
  let count = 0;
  for await (const { original, copied } of pairsOf(source, copy)) {
    if (copied) continue;
    if ((await copy.append([await withPayload(source, original)])) === 'conflict')
      throw new InputError(
        'Something else is writing to the other store. Stop it, and copy into an empty one.',
      );
    onProgress('copied', ++count);
  }
  return count;
}

async function verifyCopy(source: EventStore, copy: EventStore, keyring: Keyring, onProgress: Progress) {
  const heads = new LRUCache<string, StreamHead>({ max: MAX_REMEMBERED_HEADS });
  const headBefore = async ({ stream, revision }: SignedEvent) => {
    if (revision === 0 || heads.has(stream)) return heads.get(stream);
    const [before] = await source.read(stream, revision - 1);
    return before && { revision: before.event.revision, hash: hashEvent(before.event) };
  };
  let count = 0;
  for await (const { original, copied } of pairsOf(source, copy)) {
    const { stream, revision } = original;
    if (!copied) throw new IntegrityError(stream, revision, 'it is missing from the copy');
    const [wanted, found] = await Promise.all([withPayload(source, original), withPayload(copy, copied)]);
    // It was erased after an interrupted run had copied it.
    if (found.payload && !wanted.payload) await copy.erasePayloads([copied]);
    const hash = hashEvent(copied);
    if (isFromNewerRelease(copied, keyring)) throw new NewerReleaseError(copied);
    const chained = extendChain(
      stream,
      { last: await headBefore(copied) },
      { event: copied, hash, isVoid: false },
    );
    const fault =
      findAuthenticityFault(found, hash, keyring, signersOf(copied)) ??
      (chained.ok ? undefined : chained.reason) ??
      (wanted.payload && !found.payload ? 'its private payload is missing from the copy' : undefined);
    if (fault) throw new IntegrityError(stream, revision, fault);
    heads.set(stream, { revision, hash });
    onProgress('verified', ++count);
  }
  return count;
}

/** Copies the embedded log into the store that the options name, verifies the copy, and retires the original. */
export async function copyLog(options: LocalOptions, onProgress: Progress) {
  const [file, destination] = [embeddedLogOf(options), locationOf(options)];
  if (!isServerUrl(destination))
    throw new InputError('Name the EventStoreDB server to copy into, with --store or COUNTERSIGN_STORE.');
  if (!existsSync(file)) throw new InputError(`There is no log to copy at ${file}. Check --data.`);
  const embedded = { ...options, store: undefined };
  // SQLite removes its write-ahead file when the last process closes the log.
  const requireUnused = () => {
    if (existsSync(`${file}-wal`))
      throw new InputError(`Another process has ${file} open. Stop every service, and run this again.`);
  };
  await withLog(embedded, () => Promise.resolve());
  requireUnused();

  const counts = await withLog(embedded, async ({ reader: { store, keyring } }) => {
    const copy = await openStore(destination);
    try {
      const copied = await copyRest(store, copy, onProgress);
      return { copied, verified: await verifyCopy(store, copy, keyring, onProgress) };
    } finally {
      await copy.close();
    }
  });
  requireUnused();
  // Serving both logs could carry out one approval twice.
  const retired = `${file}.copied`;
  renameSync(file, retired);
  return { ...counts, retired };
}
