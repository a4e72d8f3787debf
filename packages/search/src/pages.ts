import type { ProposalFilter } from './proposal-query.ts';
import type { Views } from './views.ts';

const PAGE_SIZE = 500;

/** The ids of all that match, as of the call or later. The views only say where to look: load what they name. */
export async function* pagesOf(views: Views, filter: ProposalFilter): AsyncGenerator<readonly string[]> {
  let cursor: string | undefined;
  do {
    const { ids, next } = await views.find({ ...filter, limit: PAGE_SIZE, cursor });
    yield ids;
    cursor = next ?? undefined;
  } while (cursor !== undefined);
}
