import { describeRequirement, type Requirement } from '@countersign/core';
import type { EditPreview } from '@countersign/http';
import { joined, markup, type Content, type Markup } from '../markup.ts';
import { notice, untrusted } from '../parts/blocks.ts';
import { showChanges, showDiff } from '../parts/diff.ts';
import { code, folded, visible, wholeText } from '../parts/text.ts';
import { facts, showValue } from '../parts/values.ts';

const asked = (requirement: Requirement): Content => [
  describeRequirement(requirement),
  requirement.rule !== '(default)' && [
    requirement.limit ? ' (it would pass the limit ' : ' (rule ',
    code(requirement.rule),
    ')',
  ],
];

function whoMustAgree({
  decision,
  requirements,
  keepsRequirements,
  editorMayApprove,
  recovery,
}: EditPreview): Content {
  if (decision === 'allow') {
    return notice('bad', 'This edit will run at once.', [
      'A rule allows it, so nobody is asked.',
      recovery.undoAction === null && ' It cannot be undone.',
    ]);
  }
  return notice(
    'plain',
    ['This edit must then be approved by ', joined(requirements.map(asked), ' and by '), '.'],
    [
      keepsRequirements &&
        'You may not approve the proposal, so the people whom it asks must agree to your edit too, although no rule asks them about the new arguments. ',
      editorMayApprove ? 'Your own vote counts only as the requester.' : 'You cannot approve your own edit.',
    ],
  );
}

function voidVotesNotice({ voidVotes }: EditPreview): Content {
  const names = joined(voidVotes.map(visible), ' and ');
  return (
    voidVotes.length > 0 &&
    notice(
      'warning',
      voidVotes.length === 1
        ? ['The vote of ', names, ' will be void.']
        : ['The votes of ', names, ' will be void.'],
    )
  );
}

/** What a person must see before their edit replaces a proposal, with the button that then does so. */
export function showPreview(preview: EditPreview): Markup {
  const { summary, targets, changes, diff, request, decision, warnings } = preview;
  const origin = 'from you, the agent and the target';
  const button = decision === 'allow' ? 'Replace and run now' : 'Replace the proposal';
  return markup`${untrusted('After your edit', origin, [
    markup`<p class="edit-summary">${wholeText(summary)}</p>`,
    facts({ Target: joined(targets.map(code)) }),
    showChanges(changes, ['Proposed', 'Edited']),
    folded('Exact request', showValue(request)),
  ])}${diff && untrusted('What would change', origin, showDiff(diff))}
    ${whoMustAgree(preview)}${voidVotesNotice(preview)}${warnings.map((warning) => notice('bad', visible(warning)))}
    <div class="edit-buttons"><button id="confirm-edit" class="${decision === 'allow' || warnings.length > 0 ? 'danger' : 'primary'}">${button}</button></div>`;
}
