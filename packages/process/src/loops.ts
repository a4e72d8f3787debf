import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from './logger.ts';

export interface RunningService {
  /** Takes no new work, and resolves once what is under way has been recorded. */
  stop(): Promise<void>;
}

/** Waits for `durationMs`, or until `signal` aborts. It never rejects. */
export const pause = (durationMs: number, signal: AbortSignal): Promise<void> =>
  sleep(durationMs, undefined, { signal }).catch(() => undefined);

/** Runs `work` now and again after each pause, until stopped. A failure is logged and the loop goes on. */
export function startLoop(
  { name, pauseMs, logger }: { name: string; pauseMs: number; logger: Logger },
  work: (signal: AbortSignal) => Promise<void>,
): RunningService {
  const stopping = new AbortController();
  const { signal } = stopping;
  const loop = async () => {
    while (!signal.aborted) {
      await work(signal).catch((error: unknown) =>
        logger.error({ err: error }, `${name} failed, and will try again.`),
      );
      await pause(pauseMs, signal);
    }
  };
  const running = loop();
  return {
    stop() {
      stopping.abort();
      return running;
    },
  };
}

export const allOf = (...parts: readonly RunningService[]): RunningService => ({
  async stop() {
    await Promise.all(parts.map((part) => part.stop()));
  },
});
