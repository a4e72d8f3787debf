/** Stops gracefully at the first SIGINT or SIGTERM, and at once on a second. A forced exit loses nothing recorded. */
export async function runUntilSignalled(announce: () => void, stop: () => Promise<void>): Promise<never> {
  await new Promise<void>((resolve) => {
    let firstAtMs: number | undefined;
    const onSignal = () => {
      firstAtMs ??= performance.now();
      // A package manager forwards the signal that the terminal has sent us too.
      if (performance.now() - firstAtMs > 500) process.exit(1);
      resolve();
    };
    process.on('SIGINT', onSignal).on('SIGTERM', onSignal);
    announce();
  });
  await stop();
  process.exit(0);
}

/**
 * For a command that starts other programs. They are killed on our `exit` event, which does not fire if a signal ends
 * us by default.
 */
export function exitWhenSignalled(): void {
  process.once('SIGINT', () => process.exit(130)).once('SIGTERM', () => process.exit(143));
}
