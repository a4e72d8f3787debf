import * as z from 'zod';
import { proposalSchema } from './proposal-schema.ts';

const names = z.array(z.string()).readonly();

export const editPreviewSchema = proposalSchema
  .pick({
    summary: true,
    targets: true,
    changes: true,
    diff: true,
    request: true,
    recovery: true,
    requirements: true,
  })
  .required()
  .extend({
    fingerprint: z
      .string()
      .describe('Send it with the edit, which is then made only if all this still holds.'),
    decision: z.enum(['allow', 'ask']).describe('With allow, the edit runs at once and nobody is asked.'),
    keepsRequirements: z
      .boolean()
      .describe(
        'No rule asks other people about the edit, but the editor is involved, so they are still asked.',
      ),
    editorMayApprove: z.boolean(),
    voidVotes: names.describe('Who has approved the proposal that the edit replaces.'),
    warnings: names,
  })
  .meta({ id: 'EditPreview', description: 'What an edit would do. Nothing was recorded.' });

export type EditPreview = z.output<typeof editPreviewSchema>;
