import { CONNECTOR_TYPES } from '@countersign/connectors';
import { parseDurationMs, type JsonObject } from '@countersign/core';
import { durationSchema } from '@countersign/core/duration-schema';
import * as z from 'zod';

export const NO_ENVIRONMENT = 'unspecified';

export interface ConnectionDefinition {
  readonly type: string;
  readonly environment: string;
  readonly timeout: string;
  readonly read?: JsonObject;
  readonly write?: JsonObject;
}

/** A timer holds under 25 days and fires at once beyond that, and some waits last several time-outs. */
const MAX_TIMEOUT = '7d';

const timeoutSchema = durationSchema.refine((text) => parseDurationMs(text) <= parseDurationMs(MAX_TIMEOUT), {
  error: `must be at most ${MAX_TIMEOUT}`,
  when: ({ issues }) => issues.length === 0,
});

const variants = Object.entries(CONNECTOR_TYPES).map(
  ([type, { settings, credential, defaultTimeout = '10s' }]) =>
    settings.extend({
      type: z.literal(type),
      environment: z
        .string()
        .min(1)
        .default(NO_ENVIRONMENT)
        .describe('Shown to approvers, and seen by rules.'),
      timeout: timeoutSchema.default(defaultTimeout),
      read: credential.optional().describe('The credential for observing and reading.'),
      write: credential.optional().describe('The credential for writing. Only the executor loads it.'),
    }),
);

const shapeSchema = z.discriminatedUnion(
  'type',
  variants as [(typeof variants)[number]],
) as z.ZodType as z.ZodType<ConnectionDefinition>;

export const connectionSchema = shapeSchema.superRefine((connection, context) => {
  const { type, read, write } = connection;
  const faults = CONNECTOR_TYPES[type]?.access?.validate(settingsOf(connection), { read, write }) ?? [];
  for (const { path, message } of faults) context.addIssue({ code: 'custom', path: [...path], message });
});

/** The keys that the connection's connector reads. */
export function settingsOf(connection: ConnectionDefinition): JsonObject {
  const { type, environment, timeout, read, write, ...settings } = connection;
  return settings;
}
