import {
  fail,
  findProposal,
  isPlan,
  ok,
  operationStream,
  standingOfPlan,
  STOPS,
  undoerOf,
  weightOf,
  type Proposal,
} from '@countersign/core';
import { findVisible } from '@countersign/identity';
import { loadPlanRun, unabridged } from '@countersign/log';
import { turnToWorkOn } from '@countersign/process';
import { joined, live, markup, type Content } from '../markup.ts';
import type { PageMaker, Visit } from '../page.ts';
import { badge, card, notice, untrustedLabel } from '../parts/blocks.ts';
import { historyRow, list } from '../parts/listing.ts';
import { lengthWhenShown, MAX_PAGE_LENGTH } from '../parts/size.ts';
import { environmentOf, MEANINGS, statusBadge, titleOf } from '../parts/status.ts';
import { beginningOf, code, visible, wholeText } from '../parts/text.ts';
import { reviewPath, withQuery } from '../paths.ts';
import { planOutcome, progressCard } from '../plans/progress.ts';
import { stepSections } from '../plans/steps.ts';
import { planTitle } from '../plans/title.ts';
import { decisionCard, mayReject, rejectForm } from './decision.ts';
import { editor } from './edit.ts';
import { findObstacleToVote } from './obstacle.ts';
import { operatorCard } from './operator.ts';
import { outcome } from './outcome.ts';
import {
  aboutProposal,
  askedFor,
  DECISION_LINK,
  evidenceFor,
  matchesDigest,
  namesToFold,
  performerNote,
  summaryLabel,
} from './contents.ts';
import { loadUndoProspect, recoveryCard, reversibilityBadge, type UndoProspect } from './recovery.ts';
import { timeline } from './timeline.ts';
import { isOpen } from './votes.ts';
import { warningsFor } from './warnings.ts';

/** How many other proposals are shown for each target. The history page has the rest. */
const MAX_NEIGHBOURS = 5;
const MAX_TARGETS_LOOKED_UP = 10;

const ALTERED = {
  code: 'untrusted_log',
  message:
    'What is recorded for this proposal does not match its digest, so it is not shown. Tell an operator.',
};

const targetsOf = ({ details }: Proposal) => (details?.review.targets ?? []).slice(0, MAX_TARGETS_LOOKED_UP);

/** A plan's page and its steps' pages link to each other already. */
const isKin = ({ id, facts }: Proposal, other: Proposal) =>
  [other.id, other.facts.step?.planId].includes(id) || other.id === facts.step?.planId;

/** The rows of other proposals for the same targets, by their ids. */
async function findNeighbours(visit: Visit, proposal: Proposal): Promise<Map<string, Content>> {
  const rows = new Map<string, Content>();
  for (const target of targetsOf(proposal)) {
    const query = { exceptEffect: 'read', asShown: true, target, limit: MAX_NEIGHBOURS + 1 } as const;
    await list(
      visit,
      query,
      (other) => !isKin(proposal, other) && rows.set(other.id, historyRow(visit, other)),
    );
  }
  return rows;
}

function neighboursCard(proposal: Proposal, recent: readonly Content[]): Content {
  const title = `Recent writes to ${targetsOf(proposal).length > 1 ? 'these targets' : 'this target'}`;
  const links = targetsOf(proposal).map(
    (target) => markup`<a href="${withQuery('/inbox/history', { target })}">${code(target)}</a>`,
  );
  if (recent.length === 0) return undefined;
  const content = markup`<ul class="rows">${recent}</ul><p class="footnote">The whole history of ${joined(links)}</p>`;
  return card(title, content, untrustedLabel('summaries quote agents and targets'));
}

function title(proposal: Proposal, undo: UndoProspect): Content {
  const review = proposal.details?.review;
  const { action, targets = [] } = review ?? {};
  const { agent, undoes, step, undoneFor } = proposal.facts;
  const environment = environmentOf(proposal);
  const what = [
    undoes === null
      ? `${agent} proposes `
      : [
          undoneFor
            ? markup`<a href="${reviewPath(undoneFor)}">A plan that failed</a>`
            : visible(undoerOf(proposal) ?? ''),
          markup` asks to undo <a href="${reviewPath(undoes)}">a write of ${agent}</a> with `,
        ],
    code(action?.name ?? proposal.facts.action ?? 'an action that it does not have'),
  ];
  return markup`<header class="review-title">${review && summaryLabel}<h1>${wholeText(titleOf(proposal))}</h1>
    <p>${statusBadge(proposal)} <span>${what}${targets.length > 0 && [' on ', joined(targets.map(code))]}${step && markup`, as step ${step.index + 1} of <a href="${reviewPath(step.planId)}">a plan</a>`}</span>
      ${environment && badge(environment)} ${reversibilityBadge(proposal, undo)}</p></header>`;
}

/** Nobody may approve here what they were not shown. */
const tooLargeToShow = (visit: Visit, proposal: Proposal): Content => [
  markup`<header class="review-title">${summaryLabel}<h1>${beginningOf(titleOf(proposal))}</h1><p>${statusBadge(proposal)}</p></header>`,
  notice('warning', 'This proposal is too large to show here.', [
    'Read it with ',
    code(`countersign show ${proposal.id}`),
    ', and decide on the command line.',
  ]),
  mayReject(visit, proposal) && card('Decision', rejectForm(proposal)),
];

export const reviewPage: PageMaker = async (visit) => {
  const { context, principal, id } = visit;
  const found = await findVisible(context, principal, id);
  if (!found.ok) return found;
  const { proposal, operationId } = found.value;
  const review = proposal.details?.review;
  if (review && !matchesDigest(proposal)) return fail(ALTERED);
  const withEarlier = await unabridged(context.reader, found.value, proposal.facts.revises);
  if (
    lengthWhenShown(proposal, findProposal(withEarlier.operation, proposal.facts.revises ?? '')) >
    MAX_PAGE_LENGTH
  )
    return ok({
      title: proposal.facts.action ?? 'Proposal',
      content: live('plan', tooLargeToShow(visit, proposal)),
    });
  const [history, stops, undo, recent, obstacle, run] = await Promise.all([
    context.reader.history(operationStream(operationId), { withoutPayloads: true }),
    context.reader.load(STOPS),
    loadUndoProspect(visit, proposal),
    findNeighbours(visit, proposal),
    findObstacleToVote(visit, proposal),
    isPlan(proposal) ? loadPlanRun(context.reader, context.logId, proposal) : undefined,
  ]);
  const warnings = await warningsFor(visit, proposal, stops);
  await turnToWorkOn(weightOf(review));
  // A plan's steps know of a doubt or a late effect before the plan does.
  const status = run ? standingOfPlan(run).status : proposal.status;
  const decision =
    status === proposal.status
      ? decisionCard(visit, proposal, warnings, obstacle)
      : decisionCard(visit, { ...proposal, status }, warnings, MEANINGS[status][1]);
  const shown = review && [
    performerNote(review),
    run ? stepSections(visit, proposal) : askedFor(review, namesToFold(visit, proposal, review)),
    evidenceFor(review, proposal.execution?.observed),
  ];
  return ok({
    title: proposal.facts.action ?? (run ? 'Plan' : 'Proposal'),
    content: markup`${live('title', run ? planTitle(run) : title(proposal, undo))}<div class="review">
      <div class="plan">${live('outcome', [!isOpen(visit, proposal) && warnings, run ? [planOutcome(run), progressCard(run)] : outcome(withEarlier)])}${live('edit', editor(visit, proposal))}${live('plan', shown)}${DECISION_LINK}</div>
      <div class="aside" id="decision-cards" tabindex="-1">${live('operator', operatorCard(visit, proposal, undo))}${live('decision', decision)}
        ${live('about', review && [recoveryCard(proposal, undo), aboutProposal(proposal, review)])}</div>
      <div class="past">${live('past', [neighboursCard(proposal, [...recent.values()]), timeline(history, proposal)])}</div></div>`,
  });
};
