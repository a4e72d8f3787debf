import { ok, STOPS, type Proposal, type Stops } from '@countersign/core';
import { parseInput } from '@countersign/http';
import { z } from 'zod';
import { joined, live, markup, type Content } from '../markup.ts';
import type { PageMaker, Visit } from '../page.ts';
import { emptyState, heading, notice } from '../parts/blocks.ts';
import { apiForm } from '../parts/forms.ts';
import { loadVisible, PAGE_SIZE, untrustedNotice } from '../parts/listing.ts';
import { effectBadge, statusBadge, titleOf } from '../parts/status.ts';
import { code, counted, folded, time, wholeText } from '../parts/text.ts';
import { QUEUE_PATH, reviewPath } from '../paths.ts';
import { reasonNotToApprove, stopWarning } from '../review/decision.ts';
import {
  aboutProposal,
  askedFor,
  evidenceFor,
  matchesDigest,
  recoveryCard,
  summaryLabel,
} from '../review/plan.ts';

const querySchema = z.object({
  id: z.preprocess((ids) => [ids ?? []].flat(), z.array(z.string()).max(PAGE_SIZE)),
});

function item(visit: Visit, stops: Stops, proposal: Proposal): Content {
  const { id, facts, details, status, expiresAtMs = 0 } = proposal;
  if (!details || !matchesDigest(proposal))
    return notice(
      'bad',
      'This proposal is erased or does not match its digest, so it is left out:',
      code(id),
    );
  const { review } = details;
  const obstacle = reasonNotToApprove(visit, proposal);
  const vote = apiForm(
    { id: `approve-${id}`, path: `/v1/proposals/${id}/approve` },
    markup`<input type="hidden" name="digest" value="${facts.digest}">`,
  );
  const state = [
    statusBadge(proposal),
    ' ',
    obstacle ?? [time(expiresAtMs, 'left'), stopWarning(stops, proposal), vote],
  ];
  return markup`<article class="batch-item">
    <header><div>${summaryLabel}<h2>${wholeText(titleOf(proposal))}</h2>
      <p class="quiet">${joined([facts.agent, ...(review.targets ?? []).map(code), review.action?.environment, effectBadge(review), markup`<a href="${reviewPath(id)}">Open</a>`], ' · ')}</p></div>
      <div data-status="${status}">${live(id, state)}</div></header>
    <div class="side-by-side">${askedFor(review)}</div>
    ${folded('Observed state, source and recovery', [evidenceFor(review), recoveryCard(review), aboutProposal(proposal, review)])}</article>`;
}

/** The URL lists the proposals by id, so one that arrives later can never join the selection. */
export const batchPage: PageMaker = async (visit) => {
  const { id: ids } = parseInput('selection', querySchema, visit.query);
  const [listed, stops] = await Promise.all([
    loadVisible(visit, [...new Set(ids)]),
    visit.context.reader.load(STOPS),
  ]);
  const { proposals } = listed;
  const openCount = proposals.filter(
    (proposal) => matchesDigest(proposal) && !reasonNotToApprove(visit, proposal),
  ).length;
  const back = markup`<a href="${QUEUE_PATH}">Back to the queue</a>`;
  const button =
    openCount === 0
      ? markup`<span>Nothing here waits for your vote. ${back}</span>`
      : markup`<span class="quiet">Each gets a vote of its own, for the digest shown.</span>
        <button id="approve-all" class="primary">Approve ${counted(openCount, 'proposal')}</button>`;
  return ok({
    title: 'Review a selection',
    content: [
      heading('Review a selection'),
      untrustedNotice(listed),
      proposals.length === 0
        ? emptyState('Nothing is selected', back)
        : [
            proposals.map((proposal) => item(visit, stops, proposal)),
            markup`<div class="batch-bar">${live('batch', button)}</div>`,
          ],
    ],
  });
};
