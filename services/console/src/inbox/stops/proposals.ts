import { canSee } from '@countersign/identity';
import { loadListed } from '@countersign/search';
import { markup, type Content } from '../markup.ts';
import type { Visit } from '../page.ts';
import { notice } from '../parts/blocks.ts';
import { historyRow, MAX_PAGE_WEIGHT, PAGE_SIZE, rows, untrustedNotice } from '../parts/listing.ts';
import { counted } from '../parts/text.ts';

/** Which of a stop's proposals to show. */
export interface Window {
  readonly from: number;
  readonly size: number;
  /** The address that shows them from this place on. */
  readonly pathFrom: (place: number) => string;
}

async function proposalRows(
  visit: Visit,
  caption: string,
  ids: readonly string[],
  { from, size, pathFrom }: Window,
): Promise<Content> {
  const { context, principal } = visit;
  if (ids.length === 0) return undefined;
  const listed = await loadListed(
    context,
    ids.slice(from, from + size),
    ({ proposal }) => (canSee(context.names, principal, proposal) ? historyRow(visit, proposal) : undefined),
    (MAX_PAGE_WEIGHT * size) / PAGE_SIZE,
  );
  const end = from + listed.readCount;
  const links = [
    from > 0 && markup`<a href="${pathFrom(0)}">Back to the first</a>`,
    end < ids.length &&
      markup`<a href="${pathFrom(size < PAGE_SIZE ? 0 : end)}">${counted(ids.length - end, 'more', 'more')}</a>`,
  ];
  const more = links.some(Boolean) && markup`<li>${links}</li>`;
  return [untrustedNotice(listed), rows(markup`<strong>${caption}</strong>`, [listed.items, more])];
}

export function evidenceRows(visit: Visit, evidence: readonly string[], window: Window): Promise<Content> {
  const ids = [...new Set(evidence)];
  return proposalRows(visit, `Set off by ${counted(ids.length, 'proposal')}`, ids, window);
}

const STARTED_NOT_KNOWN = notice(
  'warning',
  'It is not known yet which writes had already started.',
  'A write that had started may still take effect.',
);

export const openRows = async (
  visit: Visit,
  ids: readonly string[] | undefined,
  window: Window,
): Promise<Content> =>
  ids
    ? proposalRows(
        visit,
        `${counted(ids.length, 'write')} had already started, and may still take effect`,
        ids,
        window,
      )
    : STARTED_NOT_KNOWN;

export async function startedRows(
  visit: Visit,
  ids: readonly string[] | undefined,
  window: Window,
): Promise<Content> {
  if (!ids) return STARTED_NOT_KNOWN;
  if (ids.length === 0) return markup`<p>No write got past this stop by having started before it.</p>`;
  return proposalRows(
    visit,
    `${counted(ids.length, 'write')} had already started, and could not be held back`,
    ids,
    window,
  );
}
