import type { ProposalFilter, Search } from './port.ts';

const PAGE_SIZE = 500;

/**
 * Pages through the ids of all matching proposals. The index is not verified, so load each proposal before relying on
 * it.
 */
export async function* pagesOf(search: Search, filter: ProposalFilter): AsyncGenerator<readonly string[]> {
  let cursor: string | undefined;
  do {
    const { ids, next } = await search.find({ ...filter, limit: PAGE_SIZE, cursor });
    yield ids;
    cursor = next ?? undefined;
  } while (cursor !== undefined);
}
