import { resume, setStop } from '@countersign/containment';
import { DRILL_TRIGGER, DRILL_WRITE, ok, ROSTER, type Roster, type RosterEvent } from '@countersign/core';
import { routeOf } from '@countersign/http';
import * as z from 'zod';
import type { Approval } from './approval.ts';

const ANSWER_TIMEOUT_MS = 10_000;

const drillSchema = z.object({
  stopId: z.string(),
  passed: z.boolean().describe('There is an executor, and every one would have held its write back.'),
  tookMs: z.int(),
  executors: z.array(z.object({ name: z.string(), answer: z.enum(['stopped', 'not_stopped', 'silent']) })),
});

export type DrillReport = z.output<typeof drillSchema>;

function answersTo(stopId: string, roster: Roster): DrillReport['executors'] {
  return [...roster].map(([name, answer]) => {
    if (answer?.stopId !== stopId) return { name, answer: 'silent' };
    return { name, answer: answer.barred ? 'stopped' : 'not_stopped' };
  });
}

export const drillRoute = routeOf<Approval>()({
  name: 'drill',
  method: 'POST',
  path: '/v1/drills',
  summary: 'Set a stop that covers no real write, collect the answer of each executor, and lift it',
  access: 'operator',
  reply: drillSchema,
  async handle(approval, { principal: { name: by } }) {
    const { watcher, journal, world } = approval;
    const startedAtMs = world.nowMs();
    const scope = { action: DRILL_WRITE.action };
    const stopId = await setStop(approval, {
      scope,
      by,
      trigger: DRILL_TRIGGER,
      reason: 'A drill. It stops nothing.',
    });
    const silentIn = (roster: Roster) =>
      answersTo(stopId, roster).filter(({ answer }) => answer === 'silent');
    const roster = await watcher.until(ROSTER, (now) => silentIn(now).length === 0, {
      waitMs: ANSWER_TIMEOUT_MS,
    });
    const tookMs = world.nowMs() - startedAtMs;
    await resume(approval, stopId, by);
    await journal.record(ROSTER, (now) =>
      silentIn(now).map(({ name }): RosterEvent => ({ type: 'ExecutorLeft', data: { executor: name } })),
    );
    const executors = answersTo(stopId, roster);
    const passed = executors.length > 0 && executors.every(({ answer }) => answer === 'stopped');
    return ok({ body: { stopId, passed, tookMs, executors } });
  },
});
