import type { ProposalFilter, Search } from './port.ts';

const PAGE_SIZE = 500;

/** The ids of all that match, as of the call or later. The index only says where to look: load what it names. */
export async function* pagesOf(search: Search, filter: ProposalFilter): AsyncGenerator<readonly string[]> {
  let cursor: string | undefined;
  do {
    const { ids, next } = await search.find({ ...filter, limit: PAGE_SIZE, cursor });
    yield ids;
    cursor = next ?? undefined;
  } while (cursor !== undefined);
}
