/**
 * Wraps a check whose answer must not be older than the question. Each call waits for a run that begins after it, and
 * all the calls that arrive during one run share the next.
 */
export function shareRuns(work: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | undefined;
  let next: Promise<void> | undefined;
  function run(): Promise<void> {
    next = undefined;
    running = work().finally(() => (running = undefined));
    return running;
  }
  return () => next ?? (running ? (next = running.then(run, run)) : run());
}
