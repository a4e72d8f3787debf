import { isJsonArray, isJsonObject, type Json } from '@countersign/core';

export type Search = 'found' | 'nothing' | 'unclear';

// Names are compared in lower case and without signs.
const IDENTITY = /^(id|uuid|guid)$/;
const COUNT = /^(count|total|total(count|size|items|results|elements)|resultcount|rowcount)$/;
/** What targets put around the results of a search. None of it is a result. */
const ENVELOPE =
  /^(ok|success|status|code|message|object|kind|etag|url|errors?|warnings|meta|metadata|responsemetadata|extensions|links|paging|pagination|pageinfo|page|pages|pagesize|perpage|totalpages|limit|offset|start|startat|maxresults|cursor|requestid|traceid|incompleteresults|(has|next|prev|odata)\w*)$/;

const plain = (name: string) => name.toLowerCase().replace(/[^a-z]/g, '');

/**
 * What the reply to `reconcile` shows where no `found_when` says. Both mistakes are costly, since one reports a write
 * that never happened and the other invites a second, so a reply that could be read either way is `unclear`.
 */
export function searchResultOf(value: Json): Search {
  if (value === null) return 'nothing';
  if (isJsonArray(value)) return value.length > 0 ? 'found' : 'nothing';
  if (!isJsonObject(value)) return value === false || value === 0 ? 'unclear' : 'found';
  const members = Object.entries(value).map(([key, item]) => ({ name: plain(key), item }));
  if (members.some(({ name, item }) => IDENTITY.test(name) && item !== null)) return 'found';

  const count = members.find(({ name, item }) => COUNT.test(name) && typeof item === 'number')?.item;
  const content = members
    .filter(({ name }) => !COUNT.test(name) && !ENVELOPE.test(name))
    .map(({ item }) => item);
  if (content.length === 0) return count === 0 ? 'nothing' : count ? 'found' : 'unclear';
  const results = content.filter((item) => typeof item === 'object').map(searchResultOf);
  const fields = content.filter((item) => typeof item !== 'object');
  if (fields.length === 0) {
    if (results.every((result) => result === 'nothing')) return count ? 'unclear' : 'nothing';
    return results.includes('found') && results.every((result) => result !== 'nothing') ? 'found' : 'unclear';
  }
  // Fields beside an empty list may be a record with no tags, or a search that repeats what it was asked.
  const hasEmptyList = content.some((item) => isJsonArray(item) && item.length === 0);
  return hasEmptyList || fields.every((item) => item === false) ? 'unclear' : 'found';
}
