/**
 * Wraps a check whose answer must not be older than the question. Each call waits for a run that begins after it, and
 * all the calls that arrive during one run share the next. If `gather` gives a promise, a run waits for that, and the
 * calls that arrive meanwhile share it too.
 */
export function shareRuns(
  work: () => Promise<void>,
  gather?: () => Promise<void> | undefined,
): () => Promise<void> {
  let running: Promise<void> | undefined;
  let next: Promise<void> | undefined;
  function run(): Promise<void> {
    next = undefined;
    running = work().finally(() => (running = undefined));
    return running;
  }
  function runSoon(): Promise<void> {
    const gathering = gather?.();
    return gathering ? (next = gathering.then(run)) : run();
  }
  return () => next ?? (running ? (next = running.then(runSoon, runSoon)) : runSoon());
}
