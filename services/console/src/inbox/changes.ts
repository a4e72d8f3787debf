import { sha256 } from '@countersign/core';
import { tryWithin } from '@countersign/process';
import type { ConsoleContext } from '../context.ts';

/** Shorter than the time after which proxies commonly give up on a reply. */
const MAX_HOLD_MS = 25_000;

export const logVersion = async ({ reader }: ConsoleContext): Promise<string> =>
  sha256((await reader.store.head()) ?? '').slice(0, 16);

/** Resolves once the log has moved on from `version`, or the hold ends. */
export async function untilChanged(
  context: ConsoleContext,
  version: string,
  signal: AbortSignal,
): Promise<void> {
  let wake = (): void => undefined;
  const woken = new Promise<void>((resolve) => (wake = resolve));
  // Listening starts before the read, so a change between the two is not missed.
  const stopListening = context.watcher.onEvent(wake);
  signal.addEventListener('abort', wake);
  try {
    if (!signal.aborted && (await logVersion(context)) === version) await tryWithin(MAX_HOLD_MS, () => woken);
  } finally {
    stopListening();
  }
}
