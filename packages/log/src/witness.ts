import {
  IntegrityError,
  isUnreadable,
  isVoid,
  lostEvent,
  LostEventsError,
  NOT_AN_EVENT,
  passOverDamage,
  StoreUnavailableError,
  TRUST,
  type EventMark,
  type Keyring,
  type RetirementPositions,
} from '@countersign/core';
import type { EventStore, Landmark, LogEntry, Position, WitnessFile } from '@countersign/store';
import { whenUnlocked } from '@countersign/store';
import { pace } from '@countersign/process';
import { LRUCache } from 'lru-cache';
import { Losses } from './losses.ts';
import { shareRuns } from './shared-runs.ts';

/** The start of a write, a stop and a revocation are saved at once, and other events within this time. */
const SAVE_DELAY_MS = 100;
const MAX_CACHED_ENDS = 4096;
const BATCH_SIZE = 500;

/**
 * The shape is checked because events reach the witness unverified, and anyone with access to the store could have
 * written them.
 */
const isMark = (event: unknown): event is EventMark => {
  const { stream, revision, id } = Object(event) as Partial<EventMark>;
  return typeof stream === 'string' && Number.isSafeInteger(revision) && typeof id === 'string';
};

/**
 * Remembers, in a file outside the log, how far each stream has been seen to reach. A deleted stream looks like one
 * that never began, and a restored backup looks like a log with no new events. Only such a memory can tell the
 * difference.
 */
export class Witness {
  private readonly ends = new LRUCache<string, { readonly end?: EventMark }>({ max: MAX_CACHED_ENDS });
  private readonly unsaved = new Map<string, EventMark>();
  private unsavedLandmarks: Partial<Record<Landmark, EventMark>> = {};
  private cursor: Position | undefined;
  private retirements: Promise<RetirementPositions> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private lossOfEvent: LostEventsError | undefined;
  private lossInStore: LostEventsError | undefined;
  /** Whether every event up to the latest that was noted has been seen. */
  private isCaughtUp = false;
  private missedBatchCount = 0;
  private hasFailedToSave = false;
  private hasNews = false;
  private unsavedDeleted: ReadonlySet<string> | undefined;
  private hasAskedOfDeleted = false;
  /** The losses of which it is not yet known whether they are confined, by stream. */
  private readonly unjudged = new Map<string, LostEventsError>();
  readonly losses: Losses;

  constructor(
    private readonly store: EventStore,
    private readonly file: WitnessFile,
    keyring?: Keyring,
  ) {
    this.losses = new Losses(store, keyring, {
      endsAfter: (stream, limit) =>
        whenUnlocked(() => {
          this.save();
          return file.endsAfter(stream, limit);
        }),
      noteDeleted: (streams) => {
        if (streams.size > 0) this.unsavedDeleted = streams;
      },
    });
  }

  /** The loss that holds back the whole log, if this process has found one. */
  get loss(): LostEventsError | undefined {
    return this.lossOfEvent ?? this.lossInStore;
  }

  endOf(stream: string): EventMark | undefined {
    const cached = this.ends.get(stream) ?? { end: this.unsaved.get(stream) ?? this.file.endOf(stream) };
    this.ends.set(stream, cached);
    return cached.end;
  }

  /** Whether the stream had no event that counts, as of the last `noteLatest`. False if that is not known. */
  knowsUnwritten(stream: string): boolean {
    return this.isCaughtUp && !this.endOf(stream) && !this.losses.damage.has(stream);
  }

  /** For an event that the store has acknowledged or shown, and that is not void. */
  note({ stream, revision, id }: EventMark): void {
    if (revision <= (this.endOf(stream)?.revision ?? -1)) return;
    const end = { stream, revision, id };
    this.ends.set(stream, { end });
    this.unsaved.set(stream, end);
    this.unsavedLandmarks.latest = end;
    this.hasNews = true;
    this.saveSoon();
  }

  /**
   * Returns whether the loss is confined to its stream. If not, it holds back every write, because it may be the first
   * sign that the whole log was rolled back.
   */
  async noteLoss(loss: LostEventsError): Promise<boolean> {
    if (this.lossOfEvent) return false;
    this.unjudged.set(loss.stream, loss);
    const isConfined = await this.isConfined(loss);
    this.unjudged.delete(loss.stream);
    if (!isConfined) this.holdBack(loss);
    return isConfined;
  }

  private isConfined(loss: LostEventsError): Promise<boolean> {
    return this.losses.isConfined(loss).catch((error: unknown) => {
      if (error instanceof StoreUnavailableError) throw error;
      return false;
    });
  }

  private holdBack(loss: LostEventsError): void {
    if (this.lossOfEvent) return;
    this.lossOfEvent = loss;
    const end = this.endOf(loss.stream);
    if (end) this.unsavedLandmarks.lost = end;
    this.trySave();
  }

  /** The store's record of an earlier deletion lies before the cursor, so at first it is asked about those streams. */
  private async findLossInStore(suspects: readonly string[] = []): Promise<LostEventsError | undefined> {
    const earlier = this.hasAskedOfDeleted ? [] : this.file.deletedStreams();
    const loss = await this.losses.find([...earlier, ...suspects]);
    this.hasAskedOfDeleted = true;
    return loss;
  }

  private saveSoon(): void {
    this.timer ??= setTimeout(() => this.trySave(), SAVE_DELAY_MS).unref();
  }

  /** What cannot be saved is kept for the next try, and no write starts meanwhile. */
  trySave(): void {
    try {
      this.save();
    } catch {
      this.saveSoon();
    }
  }

  /** The appends of one commit return together. The pause lets each note its events, so that one save covers them all. */
  async trySaveWithOthers(): Promise<void> {
    await Promise.resolve();
    this.trySave();
  }

  private save(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const { unsaved, unsavedLandmarks: landmarks, cursor, unsavedDeleted: deleted } = this;
    if (Object.keys(landmarks).length === 0 && cursor === undefined && !deleted) return;
    this.hasFailedToSave = true;
    this.file.save({ ends: unsaved.values(), landmarks, cursor, deleted });
    this.hasFailedToSave = false;
    unsaved.clear();
    [this.unsavedLandmarks, this.cursor, this.unsavedDeleted] = [{}, undefined, undefined];
  }

  private async findMissing(names: readonly Landmark[]): Promise<LostEventsError | undefined> {
    for (const name of names) {
      const mark = this.file.landmark(name);
      const entry = mark && (await this.store.entryAt(mark.stream, mark.revision).catch(undefinedIfLost));
      const loss = mark && entry?.event.id !== mark.id ? lostEvent(mark.stream, mark.revision) : undefined;
      if (loss && !(await this.isConfined(loss))) return loss;
    }
    return undefined;
  }

  /** Asks the store for every landmark, and changes nothing. */
  async findLoss(): Promise<LostEventsError | undefined> {
    return (
      this.lossOfEvent ??
      (await this.findMissing(['lost', 'anchor', 'latest'])) ??
      (await this.findLossInStore())
    );
  }

  /**
   * Like `requireWhole`, but it also asks the store for the latest event seen, and for any event that an earlier
   * check found missing. It also asks whether the `suspects` have been deleted.
   */
  async inspect(suspects?: readonly string[]): Promise<void> {
    await whenUnlocked(() => this.save());
    const missing = await this.findMissing(['lost', 'latest']);
    if (missing) this.holdBack(missing);
    if (suspects) await this.findLossInStore(suspects);
    await this.requireWhole();
  }

  /** Saves what was seen, and throws unless the log still holds everything that it held at the last call. */
  readonly requireWhole = shareRuns(async () => {
    await whenUnlocked(() => this.save());
    this.hasNews = false;
    const latest = this.file.landmark('latest');
    const missing = await this.findMissing(['anchor']);
    this.lossOfEvent ??= missing;
    await this.requireNoKnownLoss();
    if (latest && latest.id !== this.file.landmark('anchor')?.id)
      await whenUnlocked(() => this.file.save({ landmarks: { anchor: latest } }));
  });

  /** The part of `requireWhole` that reads no event. It is enough for a caller that has just looked for a rollback. */
  async requireNoKnownLoss(): Promise<void> {
    if (this.hasFailedToSave) await whenUnlocked(() => this.save());
    for (const loss of [...this.unjudged.values()]) await this.noteLoss(loss);
    this.lossInStore = await this.findLossInStore();
    const { loss } = this;
    if (loss) throw loss;
  }

  /** The retirements are not verified. That is safe, because a forged one halts every reader of the log anyway. */
  private async readRetirements(): Promise<RetirementPositions> {
    const retirements = new Map<string, Position>();
    // A damaged `trust` stream is reported by the log's reader, so the witness need not.
    const events = await this.store.read(TRUST.name).catch(passOverDamage);
    for (const { event } of events ?? []) {
      if (!isMark(event) || event.type !== 'KeysRetired') continue;
      const { keyIds } = Object(event.data) as { keyIds?: unknown };
      const entry = await this.store.entryAt(TRUST.name, event.revision);
      if (entry && Array.isArray(keyIds))
        for (const id of keyIds) retirements.set(String(id), entry.position);
    }
    return retirements;
  }

  private async noteEntries(entries: readonly LogEntry[]): Promise<void> {
    for (const { heldIn, event } of entries)
      if (heldIn !== undefined)
        this.losses.damage.report(
          new IntegrityError(
            heldIn,
            event.revision,
            isUnreadable(event) ? NOT_AN_EVENT : 'it belongs elsewhere',
          ),
        );
    const marked = entries.filter(({ event, isMisplaced }) => !isMisplaced && isMark(event));
    // The old ones are dropped first. Were they kept after a failed read, a void event would be noted as one that counts.
    if (marked.some(({ event }) => event.stream === TRUST.name)) this.retirements = undefined;
    const retirements = await (this.retirements ??= this.readRetirements()).catch((error: unknown) => {
      this.retirements = undefined;
      throw error;
    });
    for (const entry of marked) if (!isVoid(entry, retirements)) this.note(entry.event);
    this.lossInStore = await this.findLossInStore();
  }

  /** After a loss the cursor stops moving, since the whole log may yet be put back. */
  private moveCursor(entries: readonly LogEntry[]): void {
    if (!this.loss) this.cursor = entries.at(-1)?.position ?? this.cursor;
  }

  /**
   * Reads what others have appended since this host last looked: the whole log, the first time. It stops after
   * `maxCount` events, and a later call carries on.
   */
  async catchUp(maxCount = Infinity, signal?: AbortSignal): Promise<void> {
    let position = this.file.cursor();
    this.retirements = undefined;
    this.isCaughtUp = false;
    for (let count = 0; count < maxCount && !signal?.aborted; count += BATCH_SIZE) {
      const { missedBatchCount } = this;
      const entries = await this.store.readAll(position, BATCH_SIZE);
      await this.noteEntries(entries);
      this.moveCursor(entries);
      await whenUnlocked(() => this.save());
      position = entries.at(-1)?.position ?? position;
      if (entries.length < BATCH_SIZE && missedBatchCount === this.missedBatchCount) {
        // Another process may have saved ends that this one has cached as missing.
        this.ends.clear();
        this.isCaughtUp = true;
        return;
      }
      await pace();
    }
  }

  /** Notes the events at the log's end, whoever appended them. The caller brings all of them, in order. */
  async noteLatest(entries: readonly LogEntry[]): Promise<void> {
    try {
      await this.noteEntries(entries);
      if (this.isCaughtUp) this.moveCursor(entries);
    } catch {
      // `keepUp` meets the same failure, reports it, and reads these events again.
      this.isCaughtUp = false;
      this.missedBatchCount++;
    }
  }

  /** Call this regularly. It fills in what has not been seen, and keeps the `anchor` landmark from growing old. */
  async keepUp(signal: AbortSignal): Promise<void> {
    if (!this.isCaughtUp) await this.catchUp(Infinity, signal);
    if (this.hasNews) await this.requireWhole();
  }

  close(): void {
    this.trySave();
    clearTimeout(this.timer);
    this.file.close();
  }
}

function undefinedIfLost(error: unknown): undefined {
  if (error instanceof LostEventsError) return undefined;
  throw error;
}
