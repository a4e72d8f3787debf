import { durationSchema } from '@countersign/core/duration-schema';
import { reasonText, time } from '@countersign/http';
import * as z from 'zod';

const isMoment = (text: string) =>
  durationSchema.safeParse(text).success || z.iso.datetime({ offset: true }).safeParse(text).success;

const moment = z
  .string()
  .refine(isMoment, 'must be a time such as 2027-01-31T09:00:00Z, or how long ago, such as 2h.')
  .describe('An ISO time with its offset, or a duration that counts back from now.');

export const incidentRequestSchema = z.strictObject({
  agent: z.string().optional(),
  action: z.string().optional(),
  since: moment.optional(),
  until: moment.optional(),
  stop: z
    .boolean()
    .default(false)
    .describe('First stop writes for this agent and action. With neither, that is every write.'),
  reason: reasonText,
});

export type IncidentRequest = z.output<typeof incidentRequestSchema>;

const effectSchema = z.object({
  proposalId: z.string(),
  status: z.enum(['executed', 'executing', 'unknown']),
  startedAt: time,
  agent: z.string(),
  action: z.string().nullable(),
  targets: z.array(z.string()).readonly(),
  reference: z.string().nullable().describe("The platform's own id for what was done."),
  summary: z.string().nullable(),
  approvedBy: z
    .array(z.string())
    .readonly()
    .describe('The people whose votes approved it, its plan or its standing approval.'),
  allowedBy: z.array(z.string()).readonly().describe('The rules that let it run without asking anyone.'),
  resolvedBy: z.string().nullable().describe('The operator who recorded that it took effect.'),
  erased: z.boolean().describe('Its targets, reference and summary are gone.'),
  owner: z.string().nullable(),
  instructions: z.string().nullable(),
  undo: z
    .enum(['available', 'proposed', 'done', 'none'])
    .describe('`proposed` means that an undo exists and has not ended.'),
  undoId: z.string().nullable().describe('The undo that is proposed or done.'),
  standingId: z.string().optional().describe('Of the standing approval that let it run.'),
  planId: z
    .string()
    .nullable()
    .describe(
      'The plan that it is a step or an undo of. Its own id, for a plan whose steps a restore may have forgotten.',
    ),
  undoes: z.string().nullable().describe('Set if this effect is itself an undo.'),
});

export type EffectView = z.output<typeof effectSchema>;

export const incidentSchema = z
  .object({
    id: z.string(),
    by: z.string(),
    openedAt: time,
    reason: z.string(),
    agent: z.string().nullable(),
    action: z.string().nullable(),
    since: time.nullable(),
    until: time.nullable(),
    stopId: z.string().nullable(),
    effects: z.array(effectSchema).describe('Newest first.'),
    omitted: z.int().describe('How many older effects did not fit in the list.'),
    untrusted: z.array(z.string()).describe('Possible matches whose events do not verify.'),
    owners: z.array(
      z.object({
        owner: z.string(),
        effectCount: z.int(),
        channels: z.array(z.string()).describe('Where a notice is on its way. If empty, nobody is told.'),
        brokenChannels: z.array(z.object({ channel: z.string(), fault: z.string() })),
      }),
    ),
  })
  .meta({ id: 'Incident' });

export type IncidentView = z.output<typeof incidentSchema>;
