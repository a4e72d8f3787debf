import type { Configuration } from '@countersign/config';
import { ok, type Result } from '@countersign/core';
import {
  editPreviewSchema,
  proposalSchema,
  reasonText,
  routeOf,
  replyAfterWait,
  waitQuery,
} from '@countersign/http';
import type { ProposalView, Reply, Route, Wait } from '@countersign/http';
import { findVisible, viewProposal } from '@countersign/identity';
import { unabridged } from '@countersign/log';
import * as z from 'zod';
import { actionsRoute } from './actions.ts';
import { cancel } from './cancel.ts';
import { edit, previewEdit } from './edit.ts';
import { finishRoute } from './finish-route.ts';
import { handoffRoute } from './handoff.ts';
import { PLAN_ROUTES } from './plans/routes.ts';
import { keyOf, proposalRequestSchema, submissionOf, untouchedArgs } from './proposal-request.ts';
import type { ProposalRequest } from './proposal-request.ts';
import type { Proposer } from './proposer.ts';
import { propose } from './repeats/index.ts';
import { describeRepeat } from './repeats/words.ts';
import { startRoute } from './start-route.ts';
import type { Submitted } from './submission.ts';
import { undo } from './undo.ts';

const route = routeOf<Proposer>();
const makesProposal = { method: 'POST', creates: true, query: waitQuery, reply: proposalSchema } as const;

const howToAskAgain = (id: string) => `send it with ${JSON.stringify({ repeats: { again: id } })}`;

const asCreated = (view: ProposalView): Reply => ({ created: true, body: view });

const asReplayed =
  (configuration: Configuration, isKeyless: boolean) =>
  (view: ProposalView): Reply => ({
    body: {
      ...view,
      replayed: true,
      note: isKeyless ? describeRepeat(configuration, view, howToAskAgain) : undefined,
    },
  });

async function replyWith(
  proposer: Proposer,
  submitted: Result<Submitted>,
  request: Wait,
  isKeyless = false,
): Promise<Result<Reply>> {
  if (!submitted.ok) return submitted;
  const { replayed, isResumed } = submitted.value;
  const replyOf = replayed ? asReplayed(request.configuration, isKeyless && !isResumed) : asCreated;
  return ok(await replyAfterWait(proposer, submitted.value, request, { alsoUntil: 'pending', replyOf }));
}

export const replyToProposal = (
  proposer: Proposer,
  submitted: Result<Submitted>,
  request: Wait,
  { key, revises, repeats }: ProposalRequest,
): Promise<Result<Reply>> =>
  replyWith(proposer, submitted, request, repeats !== undefined && (key ?? revises) === undefined);

export const PROPOSER_ROUTES: readonly Route<Proposer>[] = [
  route({
    ...makesProposal,
    name: 'propose',
    path: '/v1/proposals',
    summary: 'Propose an action',
    access: 'agent',
    body: proposalRequestSchema,
    headers: { 'Idempotency-Key': 'May carry the key, bare or in quotes.' },
    async handle(proposer, request) {
      const { body, header } = request;
      const key = keyOf(body, header('idempotency-key'));
      if (!key.ok) return key;
      const sent = { ...body, key: key.value };
      const submitted = await propose(proposer, submissionOf(request, sent, header('traceparent')));
      return replyToProposal(proposer, submitted, request, sent);
    },
  }),
  route({
    name: 'getProposal',
    method: 'GET',
    path: '/v1/proposals/{id}',
    summary: 'Read a proposal, or wait for its outcome',
    access: 'anyone',
    query: waitQuery,
    reply: proposalSchema,
    async handle(proposer, request) {
      const found = await findVisible(proposer, request.principal, request.id);
      return found.ok ? ok(await replyAfterWait(proposer, found.value, request)) : found;
    },
  }),
  route({
    name: 'cancel',
    method: 'POST',
    path: '/v1/proposals/{id}/cancel',
    summary: 'Withdraw a proposal that has not started, as its agent or an operator',
    access: 'anyone',
    reply: proposalSchema,
    async handle(proposer, request) {
      const cancelled = await cancel(proposer, request, findVisible);
      return cancelled.ok
        ? ok({
            body: viewProposal(proposer.names, await unabridged(proposer.reader, cancelled.value), request),
          })
        : cancelled;
    },
  }),
  route({
    ...makesProposal,
    name: 'revise',
    path: '/v1/proposals/{id}/revise',
    summary: 'Edit the arguments, which makes a new proposal',
    access: 'staff',
    body: z.strictObject({
      args: untouchedArgs,
      dryRun: z.boolean().optional().describe('Says what the edit would do, and records nothing.'),
      fingerprint: z
        .string()
        .max(64)
        .optional()
        .describe("A dry run's. The edit is made only if that still holds."),
    }),
    reply: z.union([proposalSchema, editPreviewSchema]),
    async handle(proposer, request) {
      const { principal, id, body } = request;
      const found = await findVisible(proposer, principal, id);
      if (!found.ok) return found;
      if (!body.dryRun) return replyWith(proposer, await edit(proposer, request, found.value, body), request);
      const preview = await previewEdit(proposer, request, found.value, body.args);
      return preview.ok ? ok({ body: preview.value }) : preview;
    },
  }),
  route({
    ...makesProposal,
    name: 'undo',
    path: '/v1/proposals/{id}/undo',
    summary: 'Propose the reverse of an executed write',
    access: 'operator',
    body: z.strictObject({ reason: reasonText }),
    async handle(proposer, request) {
      const found = await findVisible(proposer, request.principal, request.id);
      if (!found.ok) return found;
      return replyWith(
        proposer,
        await undo(proposer, request, found.value.proposal, request.body.reason),
        request,
      );
    },
  }),
  ...PLAN_ROUTES,
  startRoute,
  finishRoute,
  handoffRoute,
  actionsRoute,
];
