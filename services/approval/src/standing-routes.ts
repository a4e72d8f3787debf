import { activeStanding, outlineStanding, viewStanding } from '@countersign/containment';
import {
  endStanding,
  fail,
  findEntry,
  hasGiven,
  mayEndStanding,
  ok,
  originIdOf,
  STANDING,
  standingKeyOf,
  type Refusal,
} from '@countersign/core';
import { endedStandingSchema, routeOf, standingSchema } from '@countersign/http';
import type { Route } from '@countersign/http';
import { loadProposal } from '@countersign/log';
import * as z from 'zod';
import type { Approval } from './approval.ts';

const route = routeOf<Approval>();

const NO_SUCH_STANDING: Refusal = {
  code: 'not_found',
  message: 'There is no such standing approval. Their ids begin with standing_.',
};

const NOT_YOURS: Refusal = {
  code: 'forbidden',
  message: 'Only someone who gave this standing approval, or an operator, can end it.',
};

export const STANDING_ROUTES: readonly Route<Approval>[] = [
  route({
    name: 'listStanding',
    method: 'GET',
    path: '/v1/standing',
    summary: 'List the active standing approvals',
    access: 'person',
    reply: z.object({ items: z.array(standingSchema) }),
    async handle(approval, { configuration, principal: { voter } }) {
      const items = [];
      for await (const state of activeStanding(approval, configuration, voter))
        items.push(voter.handoffId === null ? viewStanding(configuration, state) : outlineStanding(state));
      return ok({ body: { items } });
    },
  }),
  route({
    name: 'endStanding',
    method: 'DELETE',
    path: '/v1/standing/{id}',
    summary: 'End a standing approval at once',
    access: 'person',
    reply: endedStandingSchema,
    worksWhileInactive: true,
    async handle({ watcher, journal, world }, { id, principal: { voter } }) {
      const origin = (await loadProposal(watcher, originIdOf(id)))?.proposal;
      if (!origin?.votes.some(({ standing }) => standing)) return fail(NO_SUCH_STANDING);
      if (voter.handoffId !== null && !hasGiven(voter, origin)) return fail(NO_SUCH_STANDING);
      if (!mayEndStanding(voter, origin)) return fail(NOT_YOURS);
      const register = await journal.record(STANDING, (before) =>
        endStanding(before, origin, { cause: 'withdrawn', by: voter.name, nowMs: world.nowMs() }),
      );
      const entry = findEntry(register, { standingId: id, key: standingKeyOf(origin.facts) });
      return ok({ body: { id, endedAs: entry?.endedAs ?? 'expired' } });
    },
  }),
];
