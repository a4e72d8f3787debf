import { describeAsker, describeRequirement } from '@countersign/core';
import type { EditPreview } from '@countersign/http';
import { changed, field, untrusted, whatChanges } from './review.ts';

export function describeEditPreview(preview: EditPreview): string[] {
  const { summary, changes, request, decision, requirements, voidVotes, warnings, fingerprint } = preview;
  return [
    'Nothing was recorded. To make this edit, pass --fingerprint in place of --dry-run.',
    ...untrusted('Summary', 'quotes the arguments and the target', summary),
    ...untrusted('Exact request', "holds the agent's values", request),
    ...changed('What is edited', 'from you and the agent', changes),
    ...whatChanges(preview),
    '',
    ...field('Needs', decision === 'allow' ? 'NOBODY: a rule allows it, so it would run at once' : undefined),
    ...requirements.flatMap((needed) =>
      field('Needs', `${describeRequirement(needed)} (${describeAsker(needed)})`),
    ),
    ...field('Void votes', voidVotes.join(', ')),
    ...warnings.flatMap((warning) => field('Warning', warning)),
    ...field('Fingerprint', fingerprint),
  ];
}
