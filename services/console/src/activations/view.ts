import { isoTime, OCCASIONS, type Block, type PartChange } from '@countersign/core';
import { time } from '@countersign/http';
import type { Activation } from '@countersign/log';
import * as z from 'zod';

const activatorSchema = z.object({
  stated: z.string().nullable().describe('The name that was given with `--by`. It is not checked.'),
  account: z.string().describe("The operating system's account under which the process ran."),
});

const rulingSchema = z.object({
  decision: z.enum(['allow', 'ask', 'deny']),
  code: z.string().optional(),
  asks: z.array(z.string()).readonly().optional(),
  rules: z.array(z.string()).readonly().optional(),
});

const impactSchema = z.object({
  since: time.nullable().describe('How far back it looked.'),
  until: time.nullable(),
  wholeLog: z.boolean(),
  unchanged: z.int(),
  changed: z.int(),
  unjudged: z.int(),
  would: z.object({ allow: z.int(), ask: z.int(), askOthers: z.int(), deny: z.int() }),
  examples: z
    .array(
      z.object({
        id: z.string(),
        time,
        agent: z.string(),
        action: z.string().nullable(),
        was: rulingSchema,
        would: rulingSchema,
      }),
    )
    .readonly()
    .optional()
    .describe('The newest of the changed decisions. A list of activations leaves them out.'),
});

export const activationSchema = z.object({
  id: z.string().describe('Its number, from 1.'),
  activatedAt: time,
  configurationHash: z.string(),
  by: activatorSchema.nullable().describe('Null if an older release activated it.'),
  occasion: z.enum(OCCASIONS).nullable(),
  reason: z.string().nullable(),
  reasonAdded: z.object({ at: time, by: activatorSchema }).optional().describe('If it was given afterwards.'),
  comparedWith: z
    .enum(['previous', 'unkept', 'none'])
    .nullable()
    .describe('Unless it is `previous`, every entry counts as added. Null if the log has no text of it.'),
  changeCount: z.int().nullable(),
  silencedChannels: z
    .array(z.string())
    .readonly()
    .optional()
    .describe('The channels that told operators of activations until this one.'),
  changes: z
    .array(
      z.object({
        path: z.string(),
        kind: z.enum(['added', 'removed', 'changed']),
        diff: z.string().nullable().describe('Lines of YAML after `+`, `-` or a space. Null if too long.'),
      }),
    )
    .optional()
    .describe('A list of activations leaves them out.'),
  impact: impactSchema.nullable().describe('Past decisions that it would change, once that is worked out.'),
});

const SIGNS = { same: ' ', added: '+', removed: '-' };

const signedLinesOf = ({ side, parts }: Block) =>
  parts
    .join('')
    .split(/(?<=\n)/)
    .map((line) => SIGNS[side] + line);

const diffOf = ({ hunks }: PartChange) =>
  hunks && hunks.map((blocks) => blocks.flatMap(signedLinesOf).join('')).join('@@\n');

/** Without `details`, as a list shows it. */
export function viewActivation(
  { number, timeMs, data, record }: Activation,
  details?: { readonly changes: readonly PartChange[] | undefined },
): z.output<typeof activationSchema> {
  const { described, explained, impact } = record ?? {};
  return {
    id: String(number),
    activatedAt: isoTime(timeMs),
    configurationHash: data.configurationHash,
    by: data.origin?.by ?? null,
    occasion: data.origin?.occasion ?? null,
    reason: described?.reason ?? explained?.reason ?? null,
    reasonAdded: explained && { at: isoTime(explained.timeMs), by: explained.by },
    comparedWith: described?.baseline ?? null,
    changeCount: described?.changeCount ?? null,
    silencedChannels: described?.silenced,
    changes: details?.changes?.map((change) => ({
      path: change.path,
      kind: change.kind,
      diff: diffOf(change),
    })),
    impact: impact
      ? {
          since: impact.period && isoTime(impact.period.sinceMs),
          until: impact.period && isoTime(impact.period.untilMs),
          wholeLog: impact.isWholeLog,
          unchanged: impact.unchanged,
          changed: impact.changed,
          unjudged: impact.unjudged,
          would: impact.would,
          examples: details && impact.examples,
        }
      : null,
  };
}
