import { isoTime, medianOf, ok, PERIOD_NAMES, periodEndingAt, SPARERS, STATUSES } from '@countersign/core';
import { routeOf, time, type Route } from '@countersign/http';
import * as z from 'zod';
import type { ConsoleContext } from './context.ts';

export const OVERVIEW_ROUTE: Route<ConsoleContext> = routeOf<ConsoleContext>()({
  name: 'getOverview',
  method: 'GET',
  path: '/v1/overview',
  summary: "The figures of the inbox's overview",
  access: 'staff',
  query: z.strictObject({
    period: z.enum(PERIOD_NAMES).default('day').describe('The last 24 hours, 7 days or 30 days.'),
  }),
  reply: z.object({
    since: time,
    outcomes: z.partialRecord(z.enum(STATUSES), z.int()).describe('The writes and plans that were proposed.'),
    decidedByPolicy: z.int(),
    decidedByPeople: z.int(),
    medianDecisionMs: z.number().nullable().describe("From a proposal to people's decision."),
    votesSpared: z.record(z.enum(SPARERS), z.int()),
    incomplete: z.literal(true).optional().describe('The index lacks a part of the log for now.'),
  }),
  async handle({ search, world }, { query }) {
    const period = periodEndingAt(query.period, world.nowMs());
    const wasComplete = search.isComplete();
    const { outcomes, decidedByPolicy, decisionTimesMs, votesSpared } = await search.statistics(period);
    const counts: Record<string, number> = {};
    for (const { status, count } of outcomes) counts[status] = (counts[status] ?? 0) + count;
    return ok({
      body: {
        since: isoTime(period.sinceMs),
        outcomes: counts,
        decidedByPolicy,
        decidedByPeople: decisionTimesMs.length,
        medianDecisionMs: medianOf(decisionTimesMs) ?? null,
        votesSpared,
        incomplete: wasComplete && search.isComplete() ? undefined : true,
      },
    });
  },
});
