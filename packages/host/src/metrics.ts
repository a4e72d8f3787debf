import { isKafkaBus, type Bus } from '@countersign/bus';
import { isFinal, STATUSES, STOPS } from '@countersign/core';
import { sendProblem, type Server } from '@countersign/http';
import type { LogReader } from '@countersign/log';
import { relayPosition } from '@countersign/projector';
import type { Position } from '@countersign/store';
import { AWAITING_AGENT, type Backlog } from '@countersign/work';
import { refuseUnlessMonitor } from './monitors.ts';
import type { Readiness } from './readiness.ts';
import { openDamageOf } from './safeguards.ts';
import { METRICS_CONTENT_TYPE, scrape, type GaugeSource } from './telemetry/gauges.ts';
import type { Metrics } from './telemetry/metrics.ts';
import type { Views } from './views.ts';

const OPEN_STATUSES = [...STATUSES.filter((status) => !isFinal(status)), AWAITING_AGENT];

interface Measured {
  readonly reader: LogReader;
  readonly bus: Bus;
  readonly readiness: Readiness;
  readonly backlog: Backlog | undefined;
  readonly views: Views;
  readonly projects: boolean;
}

const secondsSince = (timeMs: number | undefined) =>
  typeof timeMs === 'number' ? Math.max(0, Date.now() - timeMs) / 1000 : 0;

/** These describe the whole log, so every projector reports the same. */
function gaugesOfLog({ reader, bus }: Measured, { search, projected }: Views): GaugeSource[] {
  if (!projected) return [];
  const { openWork, cursors } = projected;
  const byStatus = (valueOf: (total?: { count: number; oldestProposedAtMs: number }) => number) => () => {
    const totals = openWork.totals();
    // A count over a part of the log would pass for the whole.
    if (!totals) return [];
    return OPEN_STATUSES.map((status) => ({
      labels: { status },
      value: valueOf(totals.find((total) => total.status === status)),
    }));
  };
  // Positions cannot be subtracted, so the distance from the log's head is measured in time.
  const lagOf = async (cursor: string, ...positions: (Position | undefined)[]) => {
    const following = await Promise.all(positions.map((position) => reader.store.readAll(position, 1)));
    return {
      labels: { cursor },
      value: Math.max(...following.map(([next]) => secondsSince(next?.event.timeMs))),
    };
  };
  const lags = () => [
    lagOf('views', openWork.position, ...(search ? [search.position] : [])),
    ...(isKafkaBus(bus) ? [lagOf('relay', relayPosition(cursors))] : []),
  ];
  return [
    {
      name: 'open_proposals',
      help: 'Proposals that have not ended.',
      read: byStatus((total) => total?.count ?? 0),
    },
    {
      name: 'oldest_open_proposal_seconds',
      help: 'How long ago the oldest proposal in each open status was made.',
      read: byStatus((total) => secondsSince(total?.oldestProposedAtMs)),
    },
    {
      name: 'stops_active',
      help: 'Stops that have not been lifted.',
      read: async () => [{ value: (await reader.load(STOPS)).active.size }],
    },
    {
      name: 'projector_lag_seconds',
      help: 'The age of the oldest event that is not yet in the views, or not yet relayed to Kafka.',
      read: () => Promise.all(lags()),
    },
  ];
}

function gaugesOf(measured: Measured): GaugeSource[] {
  const { reader, bus, readiness, backlog, views, projects } = measured;
  return [
    {
      name: 'ready',
      help: '1 if the process can do all of its work: /readyz would say ready, and not degraded.',
      read: async () => [{ value: Number((await readiness.check()).ok) }],
    },
    {
      name: 'damaged_streams',
      help: 'Streams that this process has found damaged, and that no operator has set aside.',
      read: () => [{ value: openDamageOf(reader).length }],
    },
    {
      name: 'largest_backlog',
      help: 'The most reads, or writes, of one agent that count towards max_backlog.',
      read: () => (backlog ? [{ value: backlog.largest }] : []),
    },
    {
      name: 'consumer_lag_messages',
      help: 'Kafka messages that a consumer group has yet to take.',
      read: async () =>
        (isKafkaBus(bus) ? await bus.lag() : []).map(({ messages, ...labels }) => ({
          labels,
          value: messages,
        })),
    },
    {
      name: 'view_complete',
      help: '0 while a view is filling in history, or cannot keep up with the log.',
      read: () =>
        Object.entries({ search: views.search, open_work: views.projected?.openWork }).flatMap(
          ([view, follower]) => (follower ? { labels: { view }, value: Number(follower.isComplete()) } : []),
        ),
    },
    ...(projects ? gaugesOfLog(measured, views) : []),
  ];
}

/**
 * Serves `/metrics`. It needs a token, because even totals would tell an agent what other agents do, and whether
 * writes are stopped.
 */
export function mountMetrics(
  { app, gate }: Server,
  metrics: Metrics,
  token: string | undefined,
  measured: Measured,
): void {
  const gauges = gaugesOf(measured);
  let scraping: Promise<string> | undefined;
  app.get('/metrics', async ({ headers }, reply) => {
    const refusal = await refuseUnlessMonitor(gate, token, headers.authorization);
    if (refusal) return sendProblem(reply, refusal);
    const text = await (scraping ??= scrape(metrics, gauges).finally(() => (scraping = undefined)));
    return reply.type(METRICS_CONTENT_TYPE).send(text);
  });
}
