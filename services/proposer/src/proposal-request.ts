import type { Configuration } from '@countersign/config';
import { fail, invalidRequest, isJsonObject, ok, type Result } from '@countersign/core';
import { json, parseInput } from '@countersign/http';
import type { AgentPrincipal } from '@countersign/identity';
import * as z from 'zod';
import type { Submission } from './submission.ts';

const MAX_KEY_LENGTH = 512;

export const keySchema = z.string().min(1).max(MAX_KEY_LENGTH);

/** Parsing a record would copy it and lose a key named `__proto__`, which must be refused instead. */
export const untouchedArgs = z
  .unknown()
  .refine(isJsonObject, 'must be a JSON object.')
  .meta({ type: 'object' }) as unknown as z.ZodRecord<z.ZodString, typeof json>;

const ignored = z.unknown().optional().describe('Ignored: an agent cannot vouch for its own proposal.');

export const proposalRequestSchema = z.strictObject({
  action: z.string().min(1).max(256),
  args: untouchedArgs.default({}),
  key: keySchema.optional().describe('Names the operation. A write needs one, unless its action derives it.'),
  repeats: z
    .strictObject({
      run: keySchema.optional().describe('A conversation or task. Only writes of the same run are repeats.'),
      call: keySchema.optional().describe('Names one tool call, however often a framework delivers it.'),
      unique: z
        .boolean()
        .optional()
        .describe('No other call has that name, so other arguments under it are an edit.'),
      again: z.string().max(64).optional().describe('The id of an executed write, to ask for a second one.'),
    })
    .optional()
    .describe('In place of a key: an identical write is taken for a retry of the earlier one.'),
  source: z
    .strictObject({ reference: z.string().min(1).max(2048), evidence: json.optional() })
    .optional()
    .describe("What prompted this. It is shown as the agent's claim."),
  expectedVersion: z.union([z.string().max(256), z.number()]).optional(),
  revises: z.string().max(64).optional().describe('The id of the proposal that this one replaces.'),
  confirmed: ignored,
  approved: ignored,
});

export type ProposalRequest = z.output<typeof proposalRequestSchema>;

/** The key in the body or in the Idempotency-Key header. Throws an `InputError` if the header's is malformed. */
export function keyOf(
  body: { readonly key?: string },
  header: string | undefined,
): Result<string | undefined> {
  const headerKey = header?.replace(/^"(.*)"$/, '$1');
  const key = body.key ?? parseInput('Idempotency-Key', keySchema.optional(), headerKey);
  return (headerKey ?? key) === key
    ? ok(key)
    : fail(invalidRequest('`key` and the Idempotency-Key header differ. Send one.'));
}

export function submissionOf(
  { principal, configuration }: { readonly principal: AgentPrincipal; readonly configuration: Configuration },
  { action, args, key, repeats, source, expectedVersion, revises }: ProposalRequest,
  traceparent?: string,
): Submission {
  return {
    configuration,
    caller: principal.caller,
    tokenIds: principal.tokenIds,
    action,
    args,
    key,
    repeats,
    source,
    revises,
    expectedVersion: expectedVersion?.toString(),
    traceparent: /^00-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}$/.exec(traceparent ?? '')?.[0],
  };
}
