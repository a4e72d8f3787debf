import { ok, type Result } from '@countersign/core';
import { findVisiblePlan, planReplyAfterWait, planSchema, routeOf, waitQuery } from '@countersign/http';
import type { PlanView, Reply, Route, Wait } from '@countersign/http';
import { cancel } from '../cancel.ts';
import { keyOf } from '../proposal-request.ts';
import type { Proposer } from '../proposer.ts';
import { propose } from '../repeats/index.ts';
import type { Submitted } from '../submission.ts';
import { planRequestSchema, planSubmissionOf } from './request.ts';

const route = routeOf<Proposer>();
const givesPlan = { query: waitQuery, reply: planSchema } as const;

const asCreated = (body: PlanView): Reply => ({ created: true, body });
const asReplayed = (view: PlanView): Reply => ({ body: { ...view, replayed: true } });

export async function replyToPlan(
  proposer: Proposer,
  submitted: Result<Submitted>,
  request: Wait,
): Promise<Result<Reply>> {
  if (!submitted.ok) return submitted;
  const replyOf = submitted.value.replayed ? asReplayed : asCreated;
  return ok(await planReplyAfterWait(proposer, submitted.value, request, { alsoUntil: 'pending', replyOf }));
}

export const PLAN_ROUTES: readonly Route<Proposer>[] = [
  route({
    ...givesPlan,
    name: 'proposePlan',
    method: 'POST',
    path: '/v1/plans',
    summary: 'Propose several writes, to be approved as one and run in order',
    access: 'agent',
    creates: true,
    body: planRequestSchema,
    headers: { 'Idempotency-Key': 'May carry the key, bare or in quotes.' },
    async handle(proposer, request) {
      const { body, header } = request;
      const key = keyOf(body, header('idempotency-key'));
      if (!key.ok) return key;
      const sent = planSubmissionOf(request, { ...body, key: key.value }, header('traceparent'));
      return replyToPlan(proposer, await propose(proposer, sent), request);
    },
  }),
  route({
    ...givesPlan,
    name: 'getPlan',
    method: 'GET',
    path: '/v1/plans/{id}',
    summary: 'Read a plan, or wait for its outcome',
    access: 'anyone',
    async handle(proposer, request) {
      const found = await findVisiblePlan(proposer, request.principal, request.id);
      return found.ok ? ok(await planReplyAfterWait(proposer, found.value, request)) : found;
    },
  }),
  route({
    ...givesPlan,
    name: 'cancelPlan',
    method: 'POST',
    path: '/v1/plans/{id}/cancel',
    summary: 'Withdraw the steps of a plan that have not started, as its agent or an operator',
    access: 'anyone',
    async handle(proposer, request) {
      const cancelled = await cancel(proposer, request, findVisiblePlan);
      return cancelled.ok ? ok(await planReplyAfterWait(proposer, cancelled.value, request)) : cancelled;
    },
  }),
];
