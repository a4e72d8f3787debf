import { write, writeSync } from 'node:fs';

/** While the output is blocked, lines beyond this many bytes are dropped. */
const MAX_WAITING_BYTES = 4 * 1024 * 1024;
const RETRY_PAUSE_MS = 100;
/** Each write wakes another thread, so lines are gathered for this long first. */
const GATHER_MS = 10;

/**
 * Writes log lines in the background, and never lets that stop the process. Pino's own destination throws on
 * a full disk, and at exit it retries a full disk or a closed pipe for ever.
 */
export function openLogOutput(descriptor: number): { write(line: string): void } {
  let waiting: Buffer[] = [];
  let waitingBytes = 0;
  let isBusy = false;

  function writeWaiting(): void {
    isBusy = waiting.length > 0;
    if (isBusy) writeOut(Buffer.concat(waiting));
    [waiting, waitingBytes] = [[], 0];
  }

  function writeOut(bytes: Buffer): void {
    write(descriptor, bytes, (error, writtenBytes) => {
      if (error) setTimeout(writeOut, RETRY_PAUSE_MS, bytes).unref();
      else if (writtenBytes < bytes.length) writeOut(bytes.subarray(writtenBytes));
      else setTimeout(writeWaiting, GATHER_MS).unref();
    });
  }

  process.once('exit', () => {
    try {
      for (const line of waiting) writeSync(descriptor, line);
    } catch {
      // There is nowhere left to report this.
    }
  });

  return {
    write(line) {
      if (waitingBytes > MAX_WAITING_BYTES) return;
      const bytes = Buffer.from(line);
      waiting.push(bytes);
      waitingBytes += bytes.length;
      if (!isBusy) setTimeout(writeWaiting, GATHER_MS).unref();
      isBusy = true;
    },
  };
}
