import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { pause } from '@countersign/process';
import type { HostPool } from './primary.ts';

/** While we listen, looking is only a backstop. Otherwise we look often at first, and less often when idle. */
const POLL_MS = { listening: 1000, first: 5, step: 2, longest: 50 };
const PING_MS = 5000;
const RECONNECT_PAUSE_MS = 500;

export interface Waiter {
  /**
   * Resolves when there may be news since the last call resolved. `hadNews` says whether there was any then. `mustLook`
   * is false if all the news is this process's own, and in its memory.
   */
  wait(hadNews: boolean, signal: AbortSignal): Promise<{ mustLook: boolean }>;
  end(): void;
}

/**
 * Hears what other processes send with `NOTIFY`. An announcement is only a hint to look at a table, so one that is lost
 * costs time and nothing else. Its payload is a subject, and may add a space and its sender.
 */
export class Announcements {
  /** What this process announces under this name does not wake its own waiters. */
  readonly sender = randomUUID();
  private readonly subjects = new EventEmitter().setMaxListeners(0);
  private readonly stopping = new AbortController();
  private hasStarted = false;
  private isListening = false;

  constructor(
    readonly channel: string,
    private readonly connect: () => Promise<HostPool>,
  ) {}

  /** Wakes this process's own waiters. */
  tellOwn(subject: string, isInMemory: boolean): void {
    this.subjects.emit(subject, isInMemory);
  }

  waiterFor(subject: string): Waiter {
    if (!this.hasStarted) void this.keepListening();
    this.hasStarted = true;
    let [isAnnounced, mustLook, pollMs, wake] = [false, false, POLL_MS.first, (): void => undefined];
    const onAnnounced = (isInMemory?: unknown) => {
      isAnnounced = true;
      mustLook ||= isInMemory !== true;
      wake();
    };
    this.subjects.on(subject, onAnnounced);
    return {
      wait: async (hadNews, signal) => {
        pollMs = hadNews ? POLL_MS.first : Math.min(pollMs + POLL_MS.step, POLL_MS.longest);
        if (!isAnnounced && !signal.aborted) {
          const timer = setTimeout(onAnnounced, this.isListening ? POLL_MS.listening : pollMs);
          signal.addEventListener('abort', onAnnounced);
          await new Promise<void>((resolve) => (wake = resolve));
          signal.removeEventListener('abort', onAnnounced);
          clearTimeout(timer);
        }
        const news = { mustLook };
        [isAnnounced, mustLook] = [false, false];
        return news;
      },
      end: () => this.subjects.off(subject, onAnnounced),
    };
  }

  private setListening(isListening: boolean): void {
    this.isListening = isListening;
    for (const subject of this.subjects.eventNames()) this.subjects.emit(subject);
  }

  private async keepListening(): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      // The waiters look by themselves meanwhile, and report the outage.
      await this.listen().catch(() => undefined);
      await pause(RECONNECT_PAUSE_MS, signal);
    }
  }

  private async listen(): Promise<void> {
    const { pool, isBehindPooler } = await this.connect();
    if (isBehindPooler) return;
    const client = await pool.connect();
    const ended = new AbortController();
    const end = () => ended.abort();
    this.stopping.signal.addEventListener('abort', end);
    client.once('end', end).on('notification', ({ payload = '' }) => {
      const [subject = '', sender] = payload.split(' ');
      // An emitter throws if it is told of an `error` for which nobody waits.
      if (sender !== this.sender && this.subjects.listenerCount(subject) > 0) this.subjects.emit(subject);
    });
    const listen = { text: `LISTEN "${this.channel}"`, query_timeout: PING_MS };
    try {
      // Repeating it is harmless, and shows a connection that has gone silent.
      while (!ended.signal.aborted && !this.stopping.signal.aborted) {
        await client.query(listen);
        if (!this.isListening) this.setListening(true);
        await pause(PING_MS, ended.signal);
      }
    } finally {
      this.stopping.signal.removeEventListener('abort', end);
      client.release(true);
      this.setListening(false);
    }
  }

  stop(): void {
    this.stopping.abort();
    this.setListening(false);
  }
}
