/** Read `signal` only if you need it: Node 20 creates it on first use, which costs more than preparing a request. */
export type Deadline = Pick<AbortController, 'signal'>;

export class DeadlineError extends Error {
  override readonly name = 'DeadlineError';

  constructor(timeoutMs: number) {
    super(`No answer came within ${timeoutMs} ms.`);
  }
}

/**
 * Runs `work` for at most `timeoutMs`. After that it aborts the work's signal and rejects with `DeadlineError`,
 * whether or not the work heeds the signal. A failure that comes later is dropped.
 */
export function withDeadline<Value>(
  timeoutMs: number,
  work: (deadline: Deadline) => Promise<Value>,
): Promise<Value> {
  const controller = new AbortController();
  return new Promise((resolve, reject) => {
    const working = work(controller);
    const timer = setTimeout(() => {
      const error = new DeadlineError(timeoutMs);
      reject(error);
      controller.abort(error);
    }, timeoutMs);
    working.finally(() => clearTimeout(timer)).then(resolve, reject);
  });
}

/** As `withDeadline`, for work that its caller can do without. Undefined if it fails or takes too long. */
export const tryWithin = <Value>(
  timeoutMs: number,
  work: (deadline: Deadline) => Promise<Value>,
): Promise<Value | undefined> => withDeadline(timeoutMs, work).catch(() => undefined);

/**
 * Makes a call that takes no signal heed one, such as a deadline's: it rejects once `signal` aborts, and the call
 * runs on unobserved. If the signal has already aborted, the call is not made.
 */
export async function untilAborted<Value>(
  signal: AbortSignal,
  call: () => Value | Promise<Value>,
): Promise<Value> {
  signal.throwIfAborted();
  let onAbort = (): void => undefined;
  try {
    return await new Promise<Value>((resolve, reject) => {
      onAbort = () => reject(new Error('No answer came in time.', { cause: signal.reason }));
      signal.addEventListener('abort', onAbort);
      Promise.resolve(call()).then(resolve, reject);
    });
  } finally {
    signal.removeEventListener('abort', onAbort);
  }
}
