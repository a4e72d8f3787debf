import { fail, ok } from '@countersign/core';
import { routeOf, type Route } from '@countersign/http';
import { loadActivation, loadChanges, readActivations } from '@countersign/log';
import * as z from 'zod';
import type { ConsoleContext } from '../context.ts';
import { ACTIVATION_NUMBER, maySeeActivations, NO_SUCH_ACTIVATION, ROLE_REQUIRED } from './access.ts';
import { activationSchema, viewActivation } from './view.ts';

const route = routeOf<ConsoleContext>();

/** They work on an instance whose configuration is not the active one, since they show what replaced it. */
const COMMON = { method: 'GET', access: 'staff', worksWhileInactive: true } as const;

export const cursorSchema = z
  .string()
  .regex(ACTIVATION_NUMBER, 'must be the `next` of the page before.')
  .optional();

export const ACTIVATION_ROUTES: readonly Route<ConsoleContext>[] = [
  route({
    ...COMMON,
    name: 'listActivations',
    path: '/v1/activations',
    summary: 'Who activated each configuration and why, newest first, for operators and auditors',
    query: z.strictObject({
      limit: z.coerce.number().int().min(1).max(100).default(20),
      cursor: cursorSchema,
    }),
    reply: z.object({ items: z.array(activationSchema), next: z.string().nullable() }),
    async handle({ reader }, { principal, query: { limit, cursor } }) {
      if (!maySeeActivations(principal)) return fail(ROLE_REQUIRED);
      const { items, next } = await readActivations(reader, { from: Number(cursor ?? Infinity), limit });
      return ok({
        body: { items: items.map((item) => viewActivation(item)), next: next?.toString() ?? null },
      });
    },
  }),
  route({
    ...COMMON,
    name: 'getActivation',
    path: '/v1/activations/{id}',
    summary: 'One activation, with its diff and the past decisions that it would change',
    reply: activationSchema,
    async handle({ reader }, { principal, id }) {
      if (!maySeeActivations(principal)) return fail(ROLE_REQUIRED);
      const activation = ACTIVATION_NUMBER.test(id) ? await loadActivation(reader, Number(id)) : undefined;
      if (!activation) return fail(NO_SUCH_ACTIVATION);
      return ok({ body: viewActivation(activation, { changes: await loadChanges(reader, activation) }) });
    },
  }),
];
