import type { Configuration } from '@countersign/config';
import { EFFECTS, ok, performerOf, PERFORMERS, toolNamesOf, type Caller } from '@countersign/core';
import { json, routeOf } from '@countersign/http';
import * as z from 'zod';
import type { Proposer } from './proposer.ts';

const actionSchema = z
  .object({
    name: z.string(),
    tool: z.string().optional().describe('The name to give a model, if model APIs would refuse `name`.'),
    description: z.string(),
    effect: z.enum(EFFECTS),
    performedBy: z.enum(PERFORMERS),
    args: z.record(z.string(), json).describe('A JSON Schema.'),
    once: z
      .literal(true)
      .optional()
      .describe('It derives its key, so no write of it can be asked for twice.'),
    claims: z.array(z.string()).describe('Phrases that say this effect has happened.'),
  })
  .meta({ id: 'Action' });

/** What an agent may know of its own actions. Their rules and addresses stay with us. */
export function describeActions({ actions }: Configuration, caller: Caller): z.output<typeof actionSchema>[] {
  const toolNames = toolNamesOf([...actions.keys()]);
  return caller.actions
    .flatMap((name) => actions.get(name) ?? [])
    .map(({ name, description = '', effect, argumentSchema, claims, key, manual, performed_by }) => ({
      name,
      ...(toolNames.get(name) !== name && { tool: toolNames.get(name) }),
      description,
      effect,
      performedBy: performerOf({ manual, performed_by }),
      claims,
      ...(key !== undefined && { once: true as const }),
      args: argumentSchema.schema,
    }));
}

export const actionsRoute = routeOf<Proposer>()({
  name: 'listActions',
  method: 'GET',
  path: '/v1/actions',
  summary: "The calling agent's own actions",
  access: 'starter',
  reply: z.object({ items: z.array(actionSchema) }),
  handle: (_, { configuration, principal }) =>
    Promise.resolve(ok({ body: { items: describeActions(configuration, principal.caller) } })),
});
