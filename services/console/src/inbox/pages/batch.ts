import { MAX_DIGESTS_SIGNED, findProposal, ok, STOPS } from '@countersign/core';
import { parseInput } from '@countersign/http';
import { canSee } from '@countersign/identity';
import { unabridged, type LoadedProposal } from '@countersign/log';
import { loadListed } from '@countersign/search';
import * as z from 'zod';
import { joined, markup, type Content } from '../markup.ts';
import type { PageMaker } from '../page.ts';
import { emptyState, heading, notice } from '../parts/blocks.ts';
import { untrustedNotice } from '../parts/listing.ts';
import { lengthWhenShown, MAX_PAGE_LENGTH } from '../parts/size.ts';
import { code, counted } from '../parts/text.ts';
import { QUEUE_PATH } from '../paths.ts';
import { matchesDigest, proposalLink } from '../review/contents.ts';
import { batchItem, type BatchItem } from './batch-item.ts';

/** In characters of HTML. A larger proposal has a page to itself. */
const MAX_BATCH_LENGTH = 8_000_000;
/** An address with so many ids still fits in the 8 KB that proxies commonly allow. */
const MAX_SELECTED = 200;

const querySchema = z.object({
  id: z.preprocess((ids) => [ids ?? []].flat(), z.array(z.string()).max(MAX_SELECTED)),
});

const BACK = markup`<a href="${QUEUE_PATH}">Back to the queue</a>`;

const leftOutItem = (content: Content): BatchItem => ({
  awaitsVote: false,
  targets: [],
  show: () => content,
});

function showItems(items: readonly BatchItem[]): Content {
  const writers = new Map<string, number>();
  for (const target of items.flatMap(({ targets }) => targets))
    writers.set(target, (writers.get(target) ?? 0) + 1);
  return items.map(({ targets, show }) => {
    const shared = targets.filter((target) => (writers.get(target) ?? 0) > 1);
    return show(
      shared.length > 0 &&
        notice('warning', 'Another proposal in this selection writes to the same target:', [
          joined(shared.map(code)),
          '. Each was worked out without the other, so check that both are meant.',
        ]),
    );
  });
}

/** The script keeps the count and the tally true as items are decided or left out. */
const bar = (openCount: number) =>
  markup`<div class="batch-bar"><span id="batch-tally" class="quiet" role="status"></span>
    <span id="batch-done" ${openCount > 0 && 'hidden'}>Nothing here waits for your vote. ${BACK}</span>
    <button id="approve-all" class="primary" autocomplete="off" ${openCount === 0 && 'hidden'}>Approve ${counted(openCount, 'proposal')}</button></div>`;

/** The URL lists the proposals by id, so one that arrives later can never join the selection. */
export const batchPage: PageMaker = async (visit) => {
  const { id: ids } = parseInput('selection', querySchema, visit.query);
  const { context, principal } = visit;
  const stops = await context.reader.load(STOPS);
  const selected = [...new Set(ids)];
  const leftOut: string[] = [];
  let length = 0;
  async function itemOf(loaded: LoadedProposal): Promise<BatchItem | undefined> {
    if (!canSee(context.names, principal, loaded.proposal)) return undefined;
    const found = await unabridged(context.reader, loaded, loaded.proposal.facts.revises);
    const { proposal, operation } = found;
    const { id, details, facts } = proposal;
    const ownLength = lengthWhenShown(proposal, findProposal(operation, facts.revises ?? ''));
    if (ownLength > MAX_PAGE_LENGTH)
      return leftOutItem(notice('warning', 'This proposal is too large to show here:', proposalLink(id)));
    if (length > 0 && length + ownLength > MAX_BATCH_LENGTH) return void leftOut.push(id);
    length += ownLength;
    if (details && matchesDigest(proposal)) return batchItem(visit, stops, found, details.review);
    return leftOutItem(
      notice('bad', 'This proposal is erased or does not match its digest, so it is left out:', code(id)),
    );
  }
  // One signature must be able to cover the whole page.
  const listed = await loadListed(context, selected.slice(0, MAX_DIGESTS_SIGNED), itemOf, MAX_BATCH_LENGTH);
  const rest = [...leftOut, ...selected.slice(listed.readCount)];
  const more =
    rest.length > 0 &&
    notice(
      'warning',
      `The selection is too large for one page, so this leaves out ${counted(rest.length, 'proposal')}.`,
      markup`<a id="review-rest" href="${visit.path}?${new URLSearchParams(rest.map((id): [string, string] => ['id', id])).toString()}">Review the rest</a>`,
    );
  return ok({
    title: 'Review a selection',
    content: [
      heading(
        'Review a selection',
        markup`<span class="quiet">Each gets a vote of its own, for the digest shown.</span>`,
      ),
      markup`<div id="batch-result" tabindex="-1"></div>`,
      untrustedNotice(listed),
      more,
      listed.items.length === 0
        ? emptyState('Nothing is selected', BACK)
        : [showItems(listed.items), bar(listed.items.filter(({ awaitsVote }) => awaitsVote).length)],
    ],
  });
};
