import type { Answer, Prepared } from '@countersign/connectors';
import { messageOf } from '@countersign/core';
import { withDeadline } from '@countersign/resolver';
import { apply, openLine } from './apply.ts';
import type { Job } from './executor.ts';
import { end, succeed } from './outcomes.ts';

async function ask(job: Job, { request }: Prepared): Promise<Answer> {
  const line = await openLine(job);
  if ('outcome' in line) return line;
  const timeoutMs = job.connections.timeoutMsOf(job.action.connection);
  return withDeadline(timeoutMs, ({ signal }) => apply(job, line, request, signal)).catch(
    (error: unknown): Answer => ({ outcome: 'unknown', message: messageOf(error) }),
  );
}

/** A read has no effect to guard, so it needs no start and any doubt is simply a failure. */
export async function read(job: Job, prepared: Prepared): Promise<undefined> {
  const heard = await ask(job, prepared);
  if (heard.outcome === 'done') return succeed(job, heard);
  const { outcome, warnings, http, ...failure } = heard;
  return end(job, { status: 'failed', code: 'target_unreachable', ...failure });
}
