import { momentReadingOf, staffingOf } from '@countersign/config';
import {
  describeShortfall,
  fail,
  findBarringStop,
  findChanges,
  hashJson,
  lacksContent,
  ok,
  plainWordsFor,
  refuseUnlessApprover,
  shortfallsOf,
  STOPS,
  UNRECORDED_CONTENT,
  writeOf,
} from '@countersign/core';
import type { Denial, Proposal, Refusal, Result, Review, Voter } from '@countersign/core';
import type { EditPreview } from '@countersign/http';
import { loadMoment } from '@countersign/log';
import { judge } from '@countersign/rules';
import type { Proposer } from './proposer.ts';
import { reviewOf, type WorkedOut } from './record.ts';
import type { CheckedSubmission } from './submit.ts';

/** An edit that would be denied is refused instead, since recording it would end the proposal that it replaces. */
export function refusalOfDenial(denial: Denial): Refusal {
  const { sentence, particulars, detail } =
    plainWordsFor({ status: 'denied', code: denial.code, explanation: denial }) ?? {};
  return {
    code: 'edit_denied',
    message: ['The edit would be denied, so the proposal stays as it is.', sentence, particulars, detail]
      .filter(Boolean)
      .join(' '),
    facts: { denialCode: denial.code },
  };
}

const WOULD_BE_STOPPED: Refusal = {
  code: 'edit_denied',
  message:
    'A stop covers this write. The edit needs no approval and would end as stopped at once, so the proposal stays as it is.',
  facts: { denialCode: 'stopped' },
};

const STOP_WARNING =
  'A stop covers this write. If it is approved before the stop is lifted, it ends as stopped.';

/** What would follow if the edit replaced the operation's latest proposal now. It records nothing. */
export async function previewOf(
  proposer: Proposer,
  editor: Voter,
  { submission, call }: CheckedSubmission,
  workedOut: WorkedOut,
): Promise<Result<EditPreview>> {
  if (workedOut.denial) return fail(refusalOfDenial(workedOut.denial));
  const { configuration } = submission;
  const review = reviewOf(submission, workedOut) as Review;
  const moment = await loadMoment(proposer, momentReadingOf(configuration, call.action), submission);
  const verdict = judge(configuration, call.action, { moment, ...review });
  if (verdict.decision === 'deny') return fail(refusalOfDenial(verdict.denial));
  const { decision, requirements } = verdict;

  const replaced = workedOut.earlier.at(-1) as Proposal;
  const edited = { ...replaced, requirements, details: replaced.details && { ...replaced.details, review } };
  const stops = await proposer.watcher.load(STOPS);
  const isStopped = call.action.effect !== 'read' && findBarringStop(stops, writeOf(edited), stops.revision);
  if (isStopped && decision === 'allow') return fail(WOULD_BE_STOPPED);

  const shortfalls = shortfallsOf(requirements, staffingOf(configuration.document), review);
  const { summary, targets, diff, request, recovery } = review;
  const consequences = {
    decision,
    requirements,
    keepsRequirements: requirements.some((one) => review.keptRequirements?.includes(one)),
    editorMayApprove: !refuseUnlessApprover(editor, edited),
    voidVotes: [...new Set(replaced.votes.map(({ voter }) => voter.name))],
    warnings: [
      ...shortfalls.map((shortfall) => `The edit could never be approved. ${describeShortfall(shortfall)}`),
      ...(isStopped ? [STOP_WARNING] : []),
      ...(lacksContent(review) ? [UNRECORDED_CONTENT] : []),
    ],
  };
  return ok({
    fingerprint: hashJson([review, consequences, replaced.status]),
    changes: findChanges(replaced.details?.review.args, review.args, 'args'),
    ...{ summary, targets, diff, request, recovery },
    ...consequences,
  });
}
