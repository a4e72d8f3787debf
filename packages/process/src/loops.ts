import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from './logger.ts';

const FAILURES_OF_A_STALL = 3;
/** Work that never returns has recovered once it has run for this long. */
const RECOVERY_MS = 2000;

/** A loop that keeps failing, and its latest error. */
export interface Stall {
  readonly name: string;
  readonly error: unknown;
}

interface Loop {
  readonly name: string;
  readonly pauseMs: number;
  readonly logger: Logger;
  /** The work returns only when it is stopped. */
  readonly isEndless?: boolean;
}

export interface RunningService {
  findStall?(): Stall | undefined;
  /** Takes no new work, and resolves once what is under way has been recorded. */
  stop(): Promise<void>;
}

/** Waits for `durationMs`, or until `signal` aborts. It never rejects. */
export const pause = (durationMs: number, signal: AbortSignal): Promise<void> =>
  sleep(durationMs, undefined, { signal }).catch(() => undefined);

/** Runs `work` now and again after each pause, until stopped. A failure is logged and the loop goes on. */
export function startLoop(
  { name, pauseMs, logger, isEndless }: Loop,
  work: (signal: AbortSignal) => Promise<void>,
): RunningService {
  const stopping = new AbortController();
  const { signal } = stopping;
  let failures = { count: 0, error: undefined as unknown };
  let startedAtMs = Infinity;
  const failureCount = () =>
    isEndless && performance.now() - startedAtMs > RECOVERY_MS ? 0 : failures.count;
  const loop = async () => {
    while (!signal.aborted) {
      startedAtMs = performance.now();
      try {
        await work(signal);
        failures = { count: 0, error: undefined };
      } catch (error) {
        failures = { count: failureCount() + 1, error };
        logger.error({ err: error }, `${name} failed, and will try again.`);
      }
      startedAtMs = Infinity;
      await pause(pauseMs, signal);
    }
  };
  const running = loop();
  return {
    findStall: () => (failureCount() >= FAILURES_OF_A_STALL ? { name, error: failures.error } : undefined),
    stop() {
      stopping.abort();
      return running;
    },
  };
}

export const allOf = (...parts: readonly RunningService[]): RunningService => ({
  findStall: () => parts.map((part) => part.findStall?.()).find((stall) => stall !== undefined),
  async stop() {
    await Promise.all(parts.map((part) => part.stop()));
  },
});
