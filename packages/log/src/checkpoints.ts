import {
  CHECKPOINTS,
  currentNameOf,
  EMPTY_TALLY,
  extendTally,
  hashUnverified,
  IntegrityError,
  lineageOf,
} from '@countersign/core';
import type { Checkpoint, CheckpointEvent, SignedEvent } from '@countersign/core';
import { pace } from '@countersign/process';
import type { Position } from '@countersign/store';
import type { Journal } from './journal.ts';
import type { LogReader } from './reader.ts';

const BATCH_SIZE = 500;

/**
 * Continues the count of the `latest` checkpoint, reading from the position `from`. Undefined if that checkpoint's
 * last event is not found after `from`. If that event is lost, the count goes on at the checkpoint's `own` event, as a
 * verifier's does.
 */
async function continueCount(
  reader: LogReader,
  latest: Checkpoint | undefined,
  from?: Position,
  signal?: AbortSignal,
  own?: { readonly stream: string; readonly revision: number },
) {
  let [next, isNew] = [latest, false];
  let isCounting = latest === undefined;
  let [position, resumeAfter] = [from, from];
  for (let isFull = true; isFull;) {
    await pace(signal);
    const batch = await reader.store.readAll(position, BATCH_SIZE);
    await reader.requireUnderstood(batch);
    isFull = batch.length === BATCH_SIZE;
    for (const { event, position: at } of batch) {
      if (!isCounting && event.stream === own?.stream && event.revision === own.revision)
        [isCounting, isNew] = [true, true];
      if (isCounting) {
        next = { lastEventId: event.id, ...extendTally(next ?? EMPTY_TALLY, hashUnverified(event)) };
        isNew ||= lineageOf(event.stream) !== CHECKPOINTS.name;
      }
      isCounting ||= event.id === latest?.lastEventId;
      // The next run must meet the latest checkpoint's last event. An idle log gets no new checkpoint, so there the
      // place stays just before that event.
      if (isNew || event.id === latest?.lastEventId) resumeAfter = position;
      position = at;
    }
  }
  return isCounting ? { next: isNew ? next : undefined, resumeAfter } : undefined;
}

/**
 * Signs a checkpoint, unless only checkpoints were appended since the last one. Returns the position to read from
 * next time. That position is only a hint: the count always continues from the last signed checkpoint, whoever signed
 * it.
 */
export async function signCheckpoint(
  { reader, journal }: { readonly reader: LogReader; readonly journal: Journal },
  hint: Position | undefined,
  signal?: AbortSignal,
  published?: Checkpoint['published'],
): Promise<Position | undefined> {
  const { state: latest, head } = await reader.fold(CHECKPOINTS);
  const own = { stream: reader.locate(CHECKPOINTS).name, revision: head?.revision ?? 0 };
  const counted =
    (latest && hint !== undefined ? await continueCount(reader, latest, hint, signal) : undefined) ??
    (await continueCount(reader, latest, undefined, signal, own));
  if (!counted) throw new IntegrityError(own.stream, own.revision, 'it is not in the log’s order');
  const { next, resumeAfter } = counted;
  if (!next) return resumeAfter;
  const state = await journal.record(CHECKPOINTS, (current): CheckpointEvent[] =>
    current?.hash === latest?.hash
      ? [{ type: 'CheckpointSigned', data: { ...next, ...(published && { published }) } }]
      : [],
  );
  // Another projector's checkpoint may have won, and may end before ours.
  return (state?.count ?? 0) >= next.count ? resumeAfter : hint;
}

/** For keeping somewhere else. Whoever uses it later checks its signature. */
export const latestCheckpoint = async (reader: LogReader): Promise<SignedEvent | undefined> =>
  (await reader.voids.lastCounting(currentNameOf(await reader.trust(), CHECKPOINTS.name)))?.event;
