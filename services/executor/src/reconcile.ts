import type { Finding } from '@countersign/connectors';
import { parseDurationMs } from '@countersign/core';
import { look, withDeadline } from '@countersign/resolver';
import { openLine } from './apply.ts';
import type { Job } from './executor.ts';
import { latestDepartureMs } from './lease.ts';

const NO_FINDING: Finding = { outcome: 'unknown' };

async function askReconcile({ executor, connections, proposal, review, action, key }: Job): Promise<Finding> {
  const { reconcile: step, settles_within: settlesWithin } = action;
  if (!step) return NO_FINDING;
  const askedAtMs = executor.world.nowMs();
  const place = { where: 'reconcile', use: 'reconcile', observations: {} } as const;
  const { value } = await look(connections, { ...place, action, situation: review, step, more: { key } });
  if (value !== null) return { outcome: 'done', result: value };
  const { execution } = proposal;
  const leftByMs = execution
    ? latestDepartureMs(execution, connections.timeoutMsOf(action.connection))
    : Infinity;
  const hasSettled = settlesWithin !== undefined && askedAtMs >= leftByMs + parseDurationMs(settlesWithin);
  return hasSettled ? { outcome: 'never' } : NO_FINDING;
}

async function askConnector(job: Job): Promise<Finding> {
  const { connections, proposal, review, action, key } = job;
  const line = await openLine(job);
  if ('outcome' in line || !proposal.execution) return NO_FINDING;
  const send = {
    credential: line.credential,
    key,
    writes: true,
    precondition: proposal.execution.precondition,
  };
  const finding = await withDeadline(connections.timeoutMsOf(action.connection), async ({ signal }) =>
    line.connector.confirm?.(review.request, { ...send, signal }),
  );
  return finding?.outcome === 'done'
    ? { ...finding, result: connections.scrub(finding.result) }
    : (finding ?? NO_FINDING);
}

/** Asks whether a write happened, without causing it. A failure to find out proves nothing. */
export const findOut = (job: Job): Promise<Finding> =>
  (job.action.reconcile || job.action.manual ? askReconcile(job) : askConnector(job)).catch(() => NO_FINDING);
