import { loadUndoability } from '@countersign/containment';
import { fail, ok, operationStream, STOPS, type Proposal } from '@countersign/core';
import { findVisible } from '@countersign/identity';
import { unabridged } from '@countersign/log';
import type { ProposalFilter } from '@countersign/search';
import { joined, live, markup, type Content } from '../markup.ts';
import type { PageMaker, Visit } from '../page.ts';
import { badge, card, notice, untrustedLabel } from '../parts/blocks.ts';
import { historyRow, list } from '../parts/listing.ts';
import { effectBadge, statusBadge, titleOf } from '../parts/status.ts';
import { code, wholeText } from '../parts/text.ts';
import { withQuery } from '../paths.ts';
import { decisionCard, operatorCard } from './decision.ts';
import { outcome } from './outcome.ts';
import {
  aboutProposal,
  askedFor,
  evidenceFor,
  matchesDigest,
  proposalLink,
  recoveryCard,
  summaryLabel,
} from './plan.ts';
import { timeline } from './timeline.ts';

/** How many other proposals are shown for each target. The history page has the rest. */
const MAX_NEIGHBOURS = 5;
const MAX_TARGETS_LOOKED_UP = 10;

const ALTERED = {
  code: 'untrusted_log',
  message:
    'What is recorded for this proposal does not match its digest, so it is not shown. Tell an operator.',
};

const targetsOf = ({ details }: Proposal) => (details?.review.targets ?? []).slice(0, MAX_TARGETS_LOOKED_UP);

async function findNeighbours(visit: Visit, proposal: Proposal, filter: ProposalFilter): Promise<Proposal[]> {
  const listings = await Promise.all(
    targetsOf(proposal).map((target) => list(visit, { ...filter, target, limit: MAX_NEIGHBOURS + 1 })),
  );
  const others = listings.flatMap(({ proposals }) => proposals).filter(({ id }) => id !== proposal.id);
  return [...new Map(others.map((other) => [other.id, other])).values()];
}

function neighboursCard(proposal: Proposal, recent: readonly Proposal[]): Content {
  const title = 'Recent writes to this target';
  const links = targetsOf(proposal).map(
    (target) => markup`<a href="${withQuery('/inbox/history', { target })}">${code(target)}</a>`,
  );
  if (links.length === 0) return undefined;
  if (recent.length === 0)
    return card(title, markup`<p class="quiet">No other write has been proposed for it.</p>`);
  const content = markup`<ul class="rows">${recent.map(historyRow)}</ul><p class="footnote">The whole history of ${joined(links)}</p>`;
  return card(title, content, untrustedLabel('summaries quote agents and targets'));
}

function title(proposal: Proposal): Content {
  const review = proposal.details?.review;
  const { action, targets = [] } = review ?? {};
  const what = [
    proposal.facts.agent,
    ' proposes ',
    code(action?.name ?? proposal.facts.action ?? 'an action that it does not have'),
  ];
  return markup`<header class="review-title">${review && summaryLabel}<h1>${wholeText(titleOf(proposal))}</h1>
    <p>${statusBadge(proposal)} <span>${what}${targets.length > 0 && [' on ', joined(targets.map(code))]}</span>
      ${action && badge(action.environment)} ${review && effectBadge(review)}</p></header>`;
}

export const reviewPage: PageMaker = async (visit) => {
  const { context, principal, id } = visit;
  const found = await findVisible(context, principal, id);
  if (!found.ok) return found;
  const { proposal, operationId } = found.value;
  const review = proposal.details?.review;
  if (review && !matchesDigest(proposal)) return fail(ALTERED);
  const [history, stops, { undoability }, recent, unknown] = await Promise.all([
    context.reader.history(operationStream(operationId), { withoutPayloads: true }),
    context.reader.load(STOPS),
    loadUndoability(context, visit.configuration, proposal),
    findNeighbours(visit, proposal, { exceptEffect: 'read' }),
    findNeighbours(visit, proposal, { statuses: ['unknown'] }),
  ]);
  const withEarlier = await unabridged(context.reader, found.value, proposal.facts.revises);
  const unknownWarning =
    unknown.length > 0 &&
    notice(
      'warning',
      'Another write to this target has an unknown outcome:',
      joined(unknown.map((other) => proposalLink(other.id))),
    );
  return ok({
    title: proposal.facts.action ?? 'Proposal',
    content: markup`${live('title', title(proposal))}<div class="review">
      <div class="plan">${live('outcome', [unknownWarning, outcome(withEarlier)])}${live('plan', review && [askedFor(review), evidenceFor(review)])}</div>
      <div class="aside">${live('operator', operatorCard(visit, proposal, undoability))}${live('decision', decisionCard(visit, proposal, stops))}
        ${live('about', review && [recoveryCard(review), aboutProposal(proposal, review)])}</div>
      <div class="past">${live('past', [neighboursCard(proposal, recent), timeline(history, id)])}</div></div>`,
  });
};
