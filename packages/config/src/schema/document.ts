import * as z from 'zod';
import { actionSchema } from './action.ts';
import { json, name, personName, section, targetPattern, variableName } from './common.ts';
import { connectionSchema } from './connection.ts';
import { breakerSchema, DEFAULT_BREAKERS, limitSchema, retentionSchema } from './containment.ts';
import { gatewaySchema } from './gateway.ts';
import { notificationsSchema, slackAccountSchema } from './notifications.ts';
import { ruleSchema } from './policy.ts';
import { signInSchema } from './sign-in.ts';

const agentSchema = z.strictObject({
  actions: z.array(name).describe('Anything else is unknown_tool.'),
  targets: z.array(targetPattern).describe('Anything else is out_of_scope.'),
  owner: personName
    .optional()
    .describe('The person who runs this agent, and so cannot approve its proposals.'),
  handoff: z.literal('required').optional().describe("The agent's own token can then only mint handoffs."),
});

export type AgentDefinition = z.output<typeof agentSchema>;

const personSchema = z.strictObject({
  roles: z.array(name).default([]),
  slack: slackAccountSchema.optional(),
});

export const documentSchema = z.strictObject({
  version: z.literal(1, 'must be the number 1, without quotes.'),
  agents: section(z.record(name, agentSchema), {}),
  people: section(z.record(personName, personSchema), {}),
  roles: section(z.array(name), []).describe('Roles that rules may name although nobody holds them now.'),
  connections: section(z.record(name, connectionSchema), {}),
  let: section(z.record(variableName, json), {}).describe('Named values for all actions, rules and limits.'),
  actions: section(z.record(name, actionSchema), {}),
  policy: section(z.array(ruleSchema), []).describe(
    'Every matching rule counts: deny beats ask beats allow.',
  ),
  limits: section(z.array(limitSchema), []),
  breakers: section(z.array(breakerSchema), DEFAULT_BREAKERS).describe(
    'Replaces the default list. [] turns breakers off.',
  ),
  retention: section(retentionSchema, {}),
  gateway: gatewaySchema,
  sign_in: signInSchema,
  notifications: notificationsSchema,
  public_url: z
    .string()
    .regex(
      /^(https?:\/\/[^/@\s?#]+|\$\{\w+\})\/?$/,
      'must be an origin, such as https://countersign.example.com',
    )
    .optional()
    .describe('Where people and agents reach Countersign, for links and origin checks.'),
  requests_per_second: z.int().min(1).default(5000).describe('For each agent or person, on each instance.'),
  max_backlog: z
    .int()
    .min(1)
    .max(50_000)
    .default(2000)
    .describe(
      "How many of an agent's writes, and of its reads, may be waiting for policy or an executor, or executing.",
    ),
});

export type Document = z.output<typeof documentSchema>;
