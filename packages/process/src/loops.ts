import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from './logger.ts';

export interface RunningService {
  /** Takes no new work, and resolves once what is under way has been recorded. */
  stop(): Promise<void>;
}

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
      await sleep(pauseMs, undefined, { signal }).catch(() => undefined);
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
