import { countValues, MAX_JSON_VALUES, WEIGHT_OF_VALUE } from '@countersign/core';
import { untilAborted } from '@countersign/process';

/** Where a connector asks for the memory that a reply will take. */
export interface ReplyRoom {
  /** Work at a later stage must never wait for a socket behind work at an earlier one, which may be waiting for it. */
  readonly stage: 'new' | 'holding' | 'admitted';
  /** Undefined if a reply of this weight need not wait. It never rejects. */
  whenFree(weight: number): Promise<void> | undefined;
  /** As `whenFree`, and then waits for a turn on the thread. */
  whenParsable(weight: number): Promise<void> | undefined;
  /** Counts a reply without waiting. Throws `LastingError` if the work's replies are too large together. */
  add(weight: number): void;
}

interface Asking {
  readonly room?: ReplyRoom;
  readonly signal: AbortSignal;
}

export async function awaitRoom({ room, signal }: Asking, weight: number): Promise<void> {
  const free = room?.whenFree(weight);
  if (free) await untilAborted(signal, () => free);
}

/** Call this while the reply is still bytes, which are not on the heap. */
export async function takeRoom({ room, signal }: Asking, weight: number): Promise<void> {
  const parsable = room?.whenParsable(weight);
  if (parsable) await untilAborted(signal, () => parsable);
  room?.add(weight);
}

/** Leaves the rest of a reply with its sender until there is room for it. */
export function pauseUntilFree(
  source: { pause(): void; resume(): void },
  room: ReplyRoom | undefined,
  receivedWeight: number,
): void {
  const free = room?.whenFree(receivedWeight);
  if (!free) return;
  source.pause();
  void free.then(() => source.resume());
}

/** No reply this short can weigh much, so it is not scanned. */
const UNSCANNED_BYTES = 1024;

/** What a reply will weigh if it is JSON. One with more than `maxValues` is never parsed. */
export const weightOfBytes = (bytes: Buffer, maxValues = MAX_JSON_VALUES): number =>
  bytes.length +
  (bytes.length > UNSCANNED_BYTES ? WEIGHT_OF_VALUE * Math.min(countValues(bytes), maxValues) : 0);
