import {
  describeDeciders,
  findProposal,
  isPerformedByAgent,
  plainWordsFor,
  sameJson,
} from '@countersign/core';
import type { PlainWords, Proposal } from '@countersign/core';
import type { LoadedProposal } from '@countersign/log';
import { joined, markup, type Content } from '../markup.ts';
import { notice, untrusted } from '../parts/blocks.ts';
import { showChanges, showDiff } from '../parts/diff.ts';
import { MEANINGS, wordingOf } from '../parts/status.ts';
import { code, folded, visible, wholeText } from '../parts/text.ts';
import { facts, showValue } from '../parts/values.ts';
import { reviewPath } from '../paths.ts';

const ERASURES = {
  all: 'Its private details were erased. What remains still verifies.',
  result: 'Its result was erased.',
};

const isToldByStatus = ({ status }: Proposal, { kind, brief }: PlainWords) =>
  kind === 'person' || brief === status;

/** What became of a proposal and why, and then who approved it and what ended it. */
function outcomeNotice(proposal: Proposal): Content {
  const { status, supersededBy, erased } = proposal;
  if (status === 'pending') return undefined;
  const [[tone], [, meaning]] = [MEANINGS[status], wordingOf(proposal)];
  const words = plainWordsFor(proposal);
  const more = [
    words && !isToldByStatus(proposal, words) && words.sentence,
    erased && ERASURES[erased],
    supersededBy && markup`<a href="${reviewPath(supersededBy)}">Review the new proposal</a>`,
  ];
  const deciders = describeDeciders(proposal)
    .filter((sentence) => !meaning.includes(sentence))
    .join(' ');
  return notice(tone, meaning, [joined(more, ' '), deciders && markup`<div>${visible(deciders)}</div>`]);
}

export function reasonsGiven(proposal: Proposal): Record<string, Content> {
  const { kind, particulars, detail } = plainWordsFor(proposal) ?? {};
  const reason = particulars ?? detail;
  if (kind === 'person') return { Reason: reason && wholeText(reason) };
  // These details are in the words of a library or a server.
  const isTechnical = kind === 'fault' || kind === 'target';
  return {
    Why: particulars && wholeText(particulars),
    Detail: detail && (isTechnical ? folded('The technical cause', wholeText(detail)) : wholeText(detail)),
  };
}

export function driftCard(proposal: Proposal): Content {
  const { drift = [] } = proposal.explanation ?? {};
  return (
    drift.length > 0 &&
    untrusted(
      'What moved',
      proposal.handover?.request?.argsDiffer ? 'from the agent' : 'from the target',
      showChanges(drift, ['Shown', 'Found']),
    )
  );
}

/** What came of a proposal, and how it differs from the one that it replaced. */
export function outcome({ proposal, operation }: LoadedProposal): Content {
  const { result, reference, left, warnings = [], notices = [] } = proposal.explanation ?? {};
  const account = {
    ...reasonsGiven(proposal),
    Reference: reference && code(reference),
    Warnings: warnings.length > 0 && wholeText(warnings.join('\n')),
    Notices: notices.length > 0 && wholeText(notices.join('\n')),
    Result:
      result !== undefined &&
      folded(isPerformedByAgent(proposal) ? "The agent's report" : "The target's answer", showValue(result)),
    Afterwards: left !== undefined && folded('The state that was read back', showValue(left)),
  };
  const earlier = findProposal(operation, proposal.facts.revises ?? '')?.details?.review.args;
  const args = proposal.details?.review.args;
  const edit = earlier && args && !sameJson(earlier, args) && showDiff({ before: earlier, after: args });
  return [
    outcomeNotice(proposal),
    driftCard(proposal),
    Object.values(account).some(Boolean) &&
      untrusted('Outcome', 'may quote the agent or the target', facts(account)),
    edit && untrusted('What was edited', 'from the agent or an editor', edit),
  ];
}
