import { EventEmitter } from 'node:events';
import { lineageOf, lostEvent, StoreUnavailableError, TRUST } from '@countersign/core';
import type { Draft, SignedEvent, Stream } from '@countersign/core';
import { startLoop, type Logger, type RunningService, type Stall } from '@countersign/process';
import type { LogEntry, Position } from '@countersign/store';
import { emptyFold, type Folded } from './fold.ts';
import { FollowedStreams } from './followed-streams.ts';
import type { LogReader } from './reader.ts';
import { shareRuns } from './shared-runs.ts';
import { Turns } from './turns.ts';

const LOOP_NAME = 'Watching the log';
const RETRY_PAUSE_MS = 1000;
const BATCH_SIZE = 500;
const ANY_STREAM = Symbol('any stream');

/**
 * Follows the end of the log. A piece of work calls `catchUp` once, which is one read of the store, and can then `load`
 * any number of streams from memory. Requests can also wait for a stream to change.
 */
export class LogWatcher implements RunningService {
  private readonly changes = new EventEmitter().setMaxListeners(0);
  private readonly turns = new Turns();
  private readonly loop: RunningService;
  readonly streams: FollowedStreams;
  private last: LogEntry | undefined;
  private beforeLast: Position | undefined;
  private hasReachedEnd = false;
  private failure: Stall | undefined;
  private trustEventCount = 1;
  private renewedTrustEventCount = 0;

  static async start(reader: LogReader, logger: Logger): Promise<LogWatcher> {
    const lastEntries = await reader.store.readAllBefore(undefined, 2);
    // We bring the witness only what comes after these, so it must read the rest itself.
    await reader.witness?.catchUp(BATCH_SIZE);
    return new LogWatcher(reader, logger, lastEntries);
  }

  private constructor(
    private readonly reader: LogReader,
    logger: Logger,
    [last, beforeLast]: readonly LogEntry[],
  ) {
    [this.last, this.beforeLast] = [last, beforeLast?.position];
    this.streams = new FollowedStreams(reader);
    this.loop = startLoop(
      { name: LOOP_NAME, pauseMs: RETRY_PAUSE_MS, logger, isEndless: true },
      async (signal) => {
        for await (const entries of reader.store.tail(this.last?.position, signal)) await this.take(entries);
      },
    );
  }

  /** Whether the last `catchUp` got to the end of a log that is whole. If not, every load asks the store. */
  get isFollowing(): boolean {
    return this.hasReachedEnd && !this.reader.witness?.loss;
  }

  /** Once this resolves, `load` and the reader's `trust` show every append that was acknowledged before the call. */
  readonly catchUp = shareRuns(
    () => this.readAfresh(),
    () => this.reader.store.gatherReaders?.(),
  );

  private async readAfresh(): Promise<void> {
    try {
      this.hasReachedEnd = await this.readToEnd();
      this.failure = undefined;
    } catch (error) {
      this.hasReachedEnd = false;
      if (error instanceof StoreUnavailableError) throw error;
      // Every load now asks the store, so an operator still reaches the streams that can be read.
      this.failure = { name: LOOP_NAME, error };
    }
    const { trustEventCount } = this;
    if (this.isFollowing && trustEventCount === this.renewedTrustEventCount) return;
    await this.reader.renewTrust();
    this.renewedTrustEventCount = trustEventCount;
  }

  /** Each read begins with the last entry that was seen. So it also shows that the log has not been rolled back. */
  private async readToEnd(): Promise<boolean> {
    for (let isFull = true; isFull;) {
      const { last } = this;
      const entries = await this.reader.store.readAll(this.beforeLast, BATCH_SIZE);
      const end = entries.at(-1)?.position ?? '';
      if (last && entries[0]?.event.id !== last.event.id) {
        const loss = lostEvent(last.heldIn ?? last.event.stream, last.event.revision);
        const isConfined = await this.reader.witness?.noteLoss(loss);
        if (!isConfined || end < last.position) return false;
      }
      if (end > (last?.position ?? '')) await this.take(entries);
      isFull = entries.length === BATCH_SIZE;
    }
    return true;
  }

  /** The tail and `catchUp` both bring entries, so some may have been taken already. */
  private async take(entries: readonly LogEntry[]): Promise<void> {
    await this.turns.take('entries', async () => {
      const unseen = entries.filter(({ position }) => position > (this.last?.position ?? ''));
      if (unseen.length === 0) return;
      await this.reader.witness?.noteLatest(unseen);
      for (const entry of unseen) {
        [this.beforeLast, this.last] = [this.last?.position, entry];
        this.streams.note(entry);
        if (entry.event.stream === TRUST.name) this.trustEventCount++;
      }
      for (const { event } of unseen) {
        this.changes.emit(`stream:${lineageOf(event.stream)}`);
        this.changes.emit(ANY_STREAM, event);
      }
    });
    // This may throw, so it comes after waking the waiters. The reader remembers a newer release's event once it has
    // met one.
    await this.reader.requireUnderstood(entries);
  }

  /** An empty stream, if the witness knows the whole log and has seen no event of this one. */
  ifUnwritten<State, Event extends Draft>(stream: Stream<State, Event>): Folded<State> | undefined {
    const { name, kind } = stream;
    // A stream without an id, such as that of the stops, is too important to take on the witness's word.
    const isUnwritten =
      lineageOf(name) !== kind.name &&
      !this.reader.remembered(stream) &&
      this.reader.witness?.knowsUnwritten(name);
    return isUnwritten ? emptyFold(stream) : undefined;
  }

  /** A stream as it was at the last `catchUp`, or later. Throws `IntegrityError` if it cannot be trusted. */
  async fold<State, Event extends Draft>(stream: Stream<State, Event>): Promise<Folded<State>> {
    if (!this.isFollowing) return this.reader.fold(stream);
    const located = this.reader.locate(stream);
    return this.ifUnwritten(located) ?? this.streams.fold(located);
  }

  readonly cited: LogReader['cited'] = (stream, head) => this.reader.cited(stream, head);

  async load<State, Event extends Draft>(stream: Stream<State, Event>): Promise<State> {
    return (await this.fold(stream)).state;
  }

  /** The events are not verified: take them as a hint to read again. Returns a function that ends it. */
  onEvent(listener: (event: SignedEvent) => void): () => void {
    this.changes.on(ANY_STREAM, listener);
    return () => this.changes.off(ANY_STREAM, listener);
  }

  /**
   * Waits until the stream's state meets `isWanted`, the time runs out or `signal` aborts, and returns the state at
   * that moment.
   */
  async until<State, Event extends Draft>(
    stream: Stream<State, Event>,
    isWanted: (state: State) => boolean,
    { waitMs, signal }: { readonly waitMs: number; readonly signal?: AbortSignal },
  ): Promise<State> {
    const wait = { isOver: waitMs <= 0 || signal?.aborted === true, wake: (): void => undefined };
    const onChange = () => wait.wake();
    const onEnd = () => {
      wait.isOver = true;
      wait.wake();
    };
    const timer = setTimeout(onEnd, waitMs);
    signal?.addEventListener('abort', onEnd);
    this.changes.on(`stream:${stream.name}`, onChange);
    try {
      while (!wait.isOver) {
        // Listening starts before the read, so a change between the two is not missed.
        const woken = new Promise<void>((resolve) => (wait.wake = resolve));
        // A variable would keep a state that is not wanted, however large, for the whole wait.
        const wanted = await this.load(stream).then((state) => isWanted(state) && { state });
        if (wanted) return wanted.state;
        await woken;
      }
      // The tail may have stalled, so the last look asks the store.
      return await this.reader.load(stream);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', onEnd);
      this.changes.off(`stream:${stream.name}`, onChange);
    }
  }

  findStall(): Stall | undefined {
    // An unready process gets no request that would try again.
    if (this.failure) this.catchUp().catch(() => undefined);
    return this.failure ?? this.loop.findStall?.();
  }

  stop(): Promise<void> {
    return this.loop.stop();
  }
}
