import { describeRequirement, visibleJson } from '@countersign/core';
import type { EditPreview } from '@countersign/http';
import { field } from './review.ts';

/** Each value is JSON on one line, so that none of it can pass for one of our own fields. */
const quoted = (value: unknown) => (value === undefined ? '(not there)' : visibleJson(value, 0));

export function describeEditPreview(preview: EditPreview): string[] {
  const { summary, changes, diff, request, decision, requirements, voidVotes, warnings, fingerprint } =
    preview;
  return [
    ...field('Summary', quoted(summary)),
    ...changes.flatMap(({ path, before, after }) =>
      field('Edits', `${path}: ${quoted(before)} -> ${quoted(after)}`),
    ),
    ...(diff ? [...field('Before', quoted(diff.before)), ...field('After', quoted(diff.after))] : []),
    ...field('Request', quoted(request)),
    ...field('Needs', decision === 'allow' ? 'NOBODY: a rule allows it, so it would run at once' : undefined),
    ...requirements.flatMap((needed) =>
      field('Needs', `${describeRequirement(needed)} (rule ${needed.rule})`),
    ),
    ...field('Void votes', voidVotes.join(', ')),
    ...warnings.flatMap((warning) => field('Warning', warning)),
    ...field('Fingerprint', fingerprint),
    '',
    'Nothing was recorded. To make this edit, pass --fingerprint in place of --dry-run.',
  ];
}
