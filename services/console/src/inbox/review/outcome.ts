import { findChanges, findProposal } from '@countersign/core';
import type { LoadedProposal } from '@countersign/log';
import { joined, markup, type Content } from '../markup.ts';
import { notice, untrusted } from '../parts/blocks.ts';
import { showChanges } from '../parts/diff.ts';
import { MEANINGS, wordingOf } from '../parts/status.ts';
import { code, folded, visible, wholeText } from '../parts/text.ts';
import { facts, showValue } from '../parts/values.ts';
import { reviewPath } from '../paths.ts';

const ERASURES = {
  all: 'Its private details were erased. What remains still verifies.',
  result: 'Its result was erased.',
};

function headline({ proposal }: LoadedProposal): Content {
  const { status, supersededBy, decidedBy = [], erased } = proposal;
  if (status === 'pending') return undefined;
  const [tone] = MEANINGS[status];
  const more = [
    decidedBy.length > 0 && ['Decided by ', joined(decidedBy.map(visible), ' and '), '.'],
    supersededBy && markup`<a href="${reviewPath(supersededBy)}">Review the new proposal</a>`,
    erased && ERASURES[erased],
  ];
  return notice(tone, wordingOf(proposal)[1], joined(more, ' '));
}

/** What came of a proposal, and how it differs from the one that it replaced. */
export function outcome(found: LoadedProposal): Content {
  const { proposal, operation } = found;
  const { explanation = {} } = proposal;
  const { message, detail, drift = [], result, reference, left, warnings = [], notices = [] } = explanation;
  const account = {
    Code: proposal.code !== proposal.status && proposal.code && code(proposal.code),
    Message: message && wholeText(message),
    Detail: detail && wholeText(detail),
    Reference: reference && code(reference),
    Warnings: warnings.length > 0 && wholeText(warnings.join('\n')),
    Notices: notices.length > 0 && wholeText(notices.join('\n')),
    Result: result !== undefined && folded("The target's answer", showValue(result)),
    Afterwards: left !== undefined && folded('The state that was read back', showValue(left)),
  };
  const earlier = findProposal(operation, proposal.facts.revises ?? '')?.details?.review.args;
  const edits = earlier ? findChanges(earlier, proposal.details?.review.args) : [];
  return [
    headline(found),
    drift.length > 0 && untrusted('What moved', 'from the target', showChanges(drift, ['Shown', 'Found'])),
    Object.values(account).some(Boolean) &&
      untrusted('Outcome', 'may quote the agent or the target', facts(account)),
    edits.length > 0 && untrusted('What was edited', 'from the agent or an editor', showChanges(edits)),
  ];
}
