// What checks and rules are judged on at the executor, where that is more than the review.
import { momentReadingOf, readsMoment } from '@countersign/config';
import { listWrite, OVERTAKEN, taskStream } from '@countersign/core';
import type { JsonObject, Moment, Result, Review } from '@countersign/core';
import { findTask, loadMoment, type AtWrite, type PreparedListing } from '@countersign/log';
import type { Job } from './executor.ts';

/** The state that a started write was sent against. What came of the write is judged by comparing with this. */
export const stateAtStartOf = ({ proposal, review }: Job): JsonObject =>
  proposal.execution?.observed ?? review.observed;

/** The review with the present moment, and with the latest state that is known. */
export async function situationOf(job: Job): Promise<Review & { readonly moment?: Moment }> {
  const { executor, configuration, proposal, review, action, atWrite } = job;
  if (!review.mayMove && !readsMoment(configuration, action)) return review;
  const started = proposal.status === 'approved' ? undefined : proposal.execution;
  return {
    ...review,
    observed: (atWrite ?? started)?.observed ?? review.observed,
    moment:
      atWrite?.moment ?? (await loadMoment(executor, momentReadingOf(configuration, action), proposal.facts)),
  };
}

/**
 * Gives `start` the event that lists the write under its task, if the task keeps a list. A write that was judged on
 * `earlier` is overtaken if the task has started another since.
 */
export async function startWithinTask<Started>(
  { executor, proposal }: Job,
  { moment }: AtWrite,
  start: (listing: readonly PreparedListing[]) => Promise<Result<Started>>,
): Promise<Result<Started>> {
  const { logId, reader, watcher, journal } = executor;
  // A resend was listed with its first start.
  const taskId = proposal.status === 'approved' ? await findTask(watcher, proposal.facts) : undefined;
  if (taskId === undefined) return start([]);
  const stream = reader.locate(taskStream(logId, taskId));
  if (!(await watcher.load(stream)).opened) return start([]);
  return journal.turns.take(stream.name, async () => {
    const from = await watcher.fold(stream);
    if (moment?.taskRevision !== undefined && moment.taskRevision !== from.head?.revision) return OVERTAKEN;
    const drafts = listWrite(from.state, proposal.id);
    return start(drafts.length > 0 ? [{ stream, from, drafts }] : []);
  });
}
