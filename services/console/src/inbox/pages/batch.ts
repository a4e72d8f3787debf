import { ok, STOPS, type Proposal, type Stops } from '@countersign/core';
import { parseInput } from '@countersign/http';
import { canSee } from '@countersign/identity';
import type { LoadedProposal } from '@countersign/log';
import { loadListed } from '@countersign/search';
import { z } from 'zod';
import { joined, live, markup, type Content } from '../markup.ts';
import type { PageMaker, Visit } from '../page.ts';
import { emptyState, heading, notice } from '../parts/blocks.ts';
import { apiForm } from '../parts/forms.ts';
import { PAGE_SIZE, untrustedNotice } from '../parts/listing.ts';
import { lengthWhenShown, MAX_PAGE_LENGTH } from '../parts/size.ts';
import { effectBadge, statusBadge, titleOf } from '../parts/status.ts';
import { code, counted, folded, time, wholeText } from '../parts/text.ts';
import { QUEUE_PATH, reviewPath } from '../paths.ts';
import {
  aboutProposal,
  askedFor,
  evidenceFor,
  matchesDigest,
  proposalLink,
  recoveryCard,
  summaryLabel,
} from '../review/plan.ts';
import { reasonNotToApprove } from '../review/votes.ts';
import { stopWarning } from '../review/warnings.ts';

/** In characters of HTML. A larger proposal has a page to itself. */
const MAX_BATCH_LENGTH = 8_000_000;

const querySchema = z.object({
  id: z.preprocess((ids) => [ids ?? []].flat(), z.array(z.string()).max(PAGE_SIZE)),
});

function item(visit: Visit, stops: Stops, proposal: Proposal, isSound: boolean): Content {
  const { id, facts, details, status, expiresAtMs = 0 } = proposal;
  if (!details || !isSound)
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
  const { context, principal } = visit;
  const stops = await context.reader.load(STOPS);
  const selected = [...new Set(ids)];
  const leftOut: string[] = [];
  let [length, openCount] = [0, 0];
  function show({ proposal }: LoadedProposal): Content {
    if (!canSee(context.names, principal, proposal)) return undefined;
    const ownLength = lengthWhenShown(proposal);
    if (ownLength > MAX_PAGE_LENGTH)
      return notice('warning', 'This proposal is too large to show here:', proposalLink(proposal.id));
    if (length > 0 && length + ownLength > MAX_BATCH_LENGTH) return void leftOut.push(proposal.id);
    length += ownLength;
    const isSound = matchesDigest(proposal);
    if (isSound && !reasonNotToApprove(visit, proposal)) openCount++;
    return item(visit, stops, proposal, isSound);
  }
  const listed = await loadListed(context, selected, show, MAX_BATCH_LENGTH);
  const rest = [...leftOut, ...selected.slice(listed.readCount)];
  const more =
    rest.length > 0 &&
    notice(
      'warning',
      `The selection is too large for one page, so this leaves out ${counted(rest.length, 'proposal')}.`,
      markup`<a id="review-rest" href="${visit.path}?${new URLSearchParams(rest.map((id): [string, string] => ['id', id])).toString()}">Review the rest</a>`,
    );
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
      more,
      listed.items.length === 0
        ? emptyState('Nothing is selected', back)
        : [listed.items, markup`<div class="batch-bar">${live('batch', button)}</div>`],
    ],
  });
};
