import { isPlan } from '@countersign/core';
import type { PartialReview, Proposal, Stops } from '@countersign/core';
import { validVoters } from '@countersign/identity';
import { loadPlanRun, type LoadedProposal } from '@countersign/log';
import { joined, live, markup, type Content } from '../markup.ts';
import type { Visit } from '../page.ts';
import { card } from '../parts/blocks.ts';
import { disclosure } from '../parts/forms.ts';
import {
  effectBadge,
  environmentOf,
  nameOfPlan,
  originOf,
  statusBadge,
  titleOf,
  wordingOf,
} from '../parts/status.ts';
import { code, folded, time, visible, wholeText } from '../parts/text.ts';
import { reviewPath } from '../paths.ts';
import { planOutcome, progressCard } from '../plans/progress.ts';
import { stepSections } from '../plans/steps.ts';
import { mayReject, obstacleNote, rejectForm, voteForm } from '../review/decision.ts';
import { findObstacleToVote } from '../review/obstacle.ts';
import { outcome } from '../review/outcome.ts';
import {
  aboutProposal,
  askedFor,
  evidenceFor,
  namesToFold,
  performerNote,
  summaryLabel,
} from '../review/contents.ts';
import { recoveryCard } from '../review/recovery.ts';
import { isOpen, votesNeeded, whyAsked } from '../review/votes.ts';
import { warningsFor } from '../review/warnings.ts';

/** The batch's own button sends the form. This one names the press, should a notice have to tell of it. */
const VOTE_BUTTON = markup`<button hidden>Approve</button>`;

export interface BatchItem {
  /** Whether the batch's button would vote for it. */
  readonly awaitsVote: boolean;
  /** What it would write to, while it can still be approved. */
  readonly targets: readonly string[];
  /** `overlaps` warns of what only the whole selection shows. */
  readonly show: (overlaps: Content) => Content;
}

/** The words under which the batch's tally counts it. */
function standingOf(visit: Visit, proposal: Proposal, awaitsVote: boolean): string {
  if (isOpen(visit, proposal)) return awaitsVote ? 'waiting for you' : 'waiting for others';
  return proposal.status === 'pending' ? 'expired' : wordingOf(proposal)[0];
}

function state(visit: Visit, proposal: Proposal, obstacle: string | undefined): Content {
  const { id, status, expiresAtMs = 0 } = proposal;
  const standing = standingOf(visit, proposal, obstacle === undefined);
  return markup`<div class="batch-state" data-status="${status}" data-standing="${standing}">${statusBadge(proposal)} ${votesNeeded(visit, proposal)}
    ${obstacle ? obstacleNote(proposal, status === 'pending' && obstacle) : [time(expiresAtMs, 'left'), voteForm(visit, proposal, `approve-${id}`, VOTE_BUTTON)]}</div>`;
}

export async function batchItem(
  visit: Visit,
  stops: Stops,
  found: LoadedProposal,
  review: PartialReview,
): Promise<BatchItem> {
  const { proposal } = found;
  const { id } = proposal;
  const obstacle = await findObstacleToVote(visit, proposal);
  const warnings = await warningsFor(visit, proposal, stops);
  const { reader, logId } = visit.context;
  const run = isPlan(proposal) && (await loadPlanRun(reader, logId, proposal));
  const about = [
    visible(originOf(proposal)),
    ...((!run && review.targets) || []).map(code),
    environmentOf(proposal),
    effectBadge(review),
  ];
  const voters = validVoters(proposal, visit.configuration, visit.tokens);
  const background = [
    proposal.requirements.length > 0 && card('Votes', whyAsked(visit, proposal, voters)),
    recoveryCard(proposal),
    aboutProposal(proposal, review),
  ];
  const rejection =
    mayReject(visit, proposal) && disclosure(`reject-${id}`, 'Reject…', rejectForm(proposal, `reject-${id}`));
  const request = run
    ? stepSections(visit, proposal)
    : markup`${performerNote(review)}<div class="side-by-side">${askedFor(review, namesToFold(visit, proposal, review))}</div>`;
  const show = (overlaps: Content) => markup`<article class="batch-item" id="item-${id}" tabindex="-1">
    <header><div>${!run && summaryLabel}<h2>${run ? nameOfPlan(proposal) : wholeText(titleOf(proposal))}</h2>
      <p class="quiet">${joined([...about, markup`<a href="${reviewPath(id)}">Open</a>`], ' · ')}</p></div>
      ${live(id, state(visit, proposal, obstacle))}</header>
    ${live(`${id} warnings`, [warnings, overlaps, run ? [planOutcome(run), progressCard(run)] : outcome(found)])}
    ${request}
    ${folded(run ? 'Source and votes' : 'Observed state, source, votes and recovery', [evidenceFor(review), live(`${id} background`, background)])}
    <div class="batch-choices"><button type="button" data-drop="${id}">Leave out</button>${live(`${id} rejection`, rejection)}</div></article>`;
  const isOpenWrite = isOpen(visit, proposal) && proposal.facts.effect !== 'read';
  return {
    awaitsVote: obstacle === undefined,
    targets: isOpenWrite ? [...new Set(review.targets)] : [],
    show,
  };
}
