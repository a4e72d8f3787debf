import { deferOrEnd, messageOf, type Answer } from '@countersign/core';
import { withDeadline } from '@countersign/process';
import type { Sendable } from '@countersign/targets';
import { apply, connect } from './apply.ts';
import type { Job } from './executor.ts';
import { end, record } from './outcomes.ts';
import { turnAwayUsedUp } from './permission.ts';
import { interpretAnswer } from './replies.ts';
import { useForRead } from './standing.ts';

const CROWDED: Answer = {
  outcome: 'deferred',
  code: 'target_unreachable',
  message: 'Its time ran out while too many large replies were being worked on.',
};

async function ask(job: Job, { request }: Sendable): Promise<Answer> {
  const connected = await connect(job);
  if (!connected.ok) return connected.reason;
  const timeoutMs = job.connections.timeoutMsOf(job.action.connection);
  return withDeadline(timeoutMs, ({ signal }) =>
    apply(job, connected.value, request, { signal, room: job.replies }),
  ).catch((error: unknown): Answer =>
    job.replies.isCrowded ? CROWDED : { outcome: 'unknown', message: messageOf(error) },
  );
}

/** Runs a read. It has no effect, so no start is recorded, and an unknown outcome is simply a failure. */
export async function read(job: Job, prepared: Sendable): Promise<undefined> {
  if (!(await useForRead(job))) return turnAwayUsedUp(job);
  const { answer, kept } = interpretAnswer(job, await ask(job, prepared), prepared.observed);
  if (answer.outcome === 'done')
    return record(job, { type: 'RecordEffect', explanation: kept, stopIsSet: false });
  const { warnings, reference, ...cause } = kept;
  const fallbackCode = answer.outcome === 'unknown' ? 'target_unreachable' : 'target_error';
  const code = answer.outcome === 'failed' || answer.outcome === 'deferred' ? answer.code : fallbackCode;
  const failure = { ...cause, status: 'failed', code, message: answer.message } as const;
  if (answer.outcome !== 'deferred') return end(job, failure);
  const obstacle = { ...failure, retryAfterMs: answer.retryAfterMs };
  return record(job, deferOrEnd(job.proposal, obstacle, job.executor.world.nowMs()));
}
