/** Stops waiting for work that may not heed the signal itself. The work is not begun once it has aborted. */
export async function untilAborted<Result>(
  signal: AbortSignal,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  signal.throwIfAborted();
  let onAbort = (): void => undefined;
  const aborted = new Promise<never>((_resolve, reject) => {
    onAbort = () => reject(new Error('No answer came in time.', { cause: signal.reason }));
  });
  signal.addEventListener('abort', onAbort);
  try {
    return await Promise.race([aborted, (async () => work())()]);
  } finally {
    signal.removeEventListener('abort', onAbort);
  }
}
