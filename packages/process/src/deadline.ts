/** Its signal is made when it is first read, which on Node 20 costs more than preparing a request does. */
export type Deadline = Pick<AbortController, 'signal'>;

/** Aborts the work at the deadline, and stops waiting even for work that ignores its signal. */
export function withDeadline<Result>(
  timeoutMs: number,
  work: (deadline: Deadline) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      const error = new Error(`No answer came within ${timeoutMs} ms.`);
      reject(error);
      controller.abort(error);
    }, timeoutMs);
    work(controller)
      .finally(() => clearTimeout(timer))
      .then(resolve, reject);
  });
}
