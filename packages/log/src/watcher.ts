import { EventEmitter } from 'node:events';
import type { Draft, SignedEvent, Stream } from '@countersign/core';
import { startLoop, type Logger, type RunningService } from '@countersign/process';
import type { Position } from '@countersign/store';
import type { LogReader } from './reader.ts';

const RETRY_PAUSE_MS = 1000;
const ANY_STREAM = Symbol('any stream');

/** Follows the end of the log, so that requests can wait for a stream to change. */
export class LogWatcher implements RunningService {
  private readonly changes = new EventEmitter().setMaxListeners(0);
  private readonly loop: RunningService;

  constructor(
    private readonly reader: LogReader,
    logger: Logger,
    position: Position | undefined,
  ) {
    this.loop = startLoop({ name: 'Watching the log', pauseMs: RETRY_PAUSE_MS, logger }, async (signal) => {
      for await (const entries of reader.store.tail(position, signal)) {
        position = entries.at(-1)?.position ?? position;
        for (const { event } of entries) {
          this.changes.emit(`stream:${event.stream}`);
          this.changes.emit(ANY_STREAM, event);
        }
        // This may throw, so it comes after waking the waiters. The reader remembers a newer release's event once it
        // has met one.
        await reader.requireUnderstood(entries);
      }
    });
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
      for (;;) {
        // Listening starts before the read, so a change between the two is not missed.
        const woken = new Promise<void>((resolve) => (wait.wake = resolve));
        const state = await this.reader.load(stream);
        if (wait.isOver || isWanted(state)) return state;
        await woken;
      }
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', onEnd);
      this.changes.off(`stream:${stream.name}`, onChange);
    }
  }

  stop(): Promise<void> {
    return this.loop.stop();
  }
}
