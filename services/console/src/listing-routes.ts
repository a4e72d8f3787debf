import { DECIDERS, ok, STATUSES } from '@countersign/core';
import { json, proposalSchema, routeOf, time, type ProposalView, type Route } from '@countersign/http';
import { canSee, findVisible, viewProposal } from '@countersign/identity';
import { hasWords, loadPage, MAX_SEARCH_LENGTH } from '@countersign/search';
import * as z from 'zod';
import type { ConsoleContext } from './context.ts';
import { verifiedEventsOf } from './operation-events.ts';
import { shortened } from './shortened.ts';

const MAX_PAGE_SIZE = 500;
/** A page ends early once the proposals that it has read weigh this much. */
const MAX_PAGE_WEIGHT = 8 * 1024 * 1024;
const BRIEF_SUMMARY_LENGTH = 240;

const route = routeOf<ConsoleContext>();
const instant = z.iso.datetime({ offset: true, error: 'must be a time such as 2027-01-31T09:00:00Z.' });
const words = z.string().max(MAX_SEARCH_LENGTH).refine(hasWords, 'must have a letter or a digit.');

const listQuery = z.strictObject({
  status: z
    .string()
    .transform((text) => text.split(','))
    .pipe(z.array(z.enum(STATUSES)))
    .optional()
    .describe('One status, or several with commas between.'),
  agent: z.string().optional(),
  action: z.string().optional(),
  target: z.string().max(1024).optional().describe('A name or a pattern.'),
  inTarget: words.optional().describe("Words of a target's name, such as `1172` for `order/1172`."),
  text: words.optional().describe('Words that must all be found, in any order, or an id.'),
  person: words.optional().describe('Someone who voted on, edited, rejected, withdrew or resolved it.'),
  since: instant.optional(),
  until: instant.optional(),
  decider: z.enum(DECIDERS).optional().describe('Who gave the first answer. `policy` includes checks.'),
  decidedSince: instant.optional(),
  reads: z.stringbool().default(true).describe('Whether to list reads too.'),
  steps: z.stringbool().default(true).describe('Whether to list the steps of plans too.'),
  limit: z.coerce.number().int().min(1).max(MAX_PAGE_SIZE).default(50),
  brief: z
    .stringbool()
    .default(false)
    .describe('Whether to leave out arguments, state, requests and results.'),
  cursor: z.string().optional().describe('The `next` of the page before.'),
});

function briefOf(view: ProposalView): ProposalView {
  const { id, status, final, outcome, digest, action, proposedAt, updatedAt, expiresAt, erased } = view;
  const { code, agent, performedBy, target, summary, stepActions, step } = view;
  return {
    ...{ id, status, final, outcome, digest, action, args: null, proposedAt, updatedAt, expiresAt, erased },
    ...{
      stepActions,
      step,
      code,
      agent,
      performedBy,
      target,
      summary: summary && shortened(summary, BRIEF_SUMMARY_LENGTH),
    },
  };
}

export const LISTING_ROUTES: readonly Route<ConsoleContext>[] = [
  route({
    name: 'listProposals',
    method: 'GET',
    path: '/v1/proposals',
    summary: 'Find proposals, newest first',
    access: 'staff',
    query: listQuery,
    reply: z.object({
      items: z.array(proposalSchema),
      next: z.string().nullable(),
      untrusted: z.array(z.string()).optional().describe('Matches whose events do not verify.'),
      incomplete: z
        .literal(true)
        .optional()
        .describe('The index lacks a part of the log for now, so matches may be missing.'),
    }),
    async handle(context, request) {
      const { status: statuses, since, until, decidedSince, reads, steps, brief, ...rest } = request.query;
      const [sinceMs, untilMs, decidedSinceMs] = [since, until, decidedSince].map((text) =>
        text ? Date.parse(text) : undefined,
      );
      const { items, next, untrusted, isComplete } = await loadPage(
        context,
        {
          ...rest,
          statuses,
          asShown: true,
          sinceMs,
          untilMs,
          decidedSinceMs,
          exceptEffect: reads ? undefined : 'read',
          exceptSteps: steps ? undefined : true,
        },
        (found) => {
          if (!canSee(context.names, request.principal, found.proposal)) return undefined;
          const view = viewProposal(context.names, found, request);
          return brief ? briefOf(view) : view;
        },
        MAX_PAGE_WEIGHT,
      );
      const incomplete = isComplete ? undefined : true;
      return ok({ body: { items, next, ...(untrusted.length > 0 && { untrusted }), incomplete } });
    },
  }),
  route({
    name: 'listEvents',
    method: 'GET',
    path: '/v1/proposals/{id}/events',
    summary: "The verified events of a proposal's operation, oldest first",
    access: 'staff',
    reply: z.object({
      items: z.array(
        z.looseObject({
          type: z.string(),
          revision: z.int(),
          time,
          signer: z.string(),
          data: json,
          payload: json.optional(),
        }),
      ),
      next: z.null(),
    }),
    async handle(context, { principal, id }) {
      const found = await findVisible(context, principal, id);
      return found.ok
        ? ok({ items: await verifiedEventsOf(context.reader, found.value.operationId) })
        : found;
    },
  }),
];
