// Decides whether a reply to `reconcile` shows the write, for a step without `found_when`. A wrong "found" reports a
// write that never happened, and a wrong "nothing" invites a second write. So a reply counts only if all its parts
// agree.
import { isJsonArray, isJsonObject, type Json, type JsonObject } from '@countersign/core';

export type SearchResult = 'found' | 'nothing' | 'unclear';

// Names and words are compared in lower case and without signs.
const IDENTITY = /^(id|uuid|guid)$/;
const COUNT =
  /^(count|total|total(count|size|items|results|elements)|resultcount|rowcount|matches|hits|results)$/;
/** What targets put around the results of a search. None of it is a result. */
const ENVELOPE =
  /^(ok|success|status|code|message|object|kind|etag|url|errors?|warnings|meta|metadata|responsemetadata|extensions|links|paging|pagination|pageinfo|page|pages|pagesize|perpage|totalpages|limit|offset|start|startat|maxresults|cursor|requestid|traceid|incompleteresults|(has|next|prev|odata)\w*)$/;
/** Where an envelope keeps its results. An id beside one of these may be the request's. */
const WRAPPER = /^(data|results?|items|records|value)$/;
const PRESENCE = /^(found|exists)$/;
const PROGRESS = /(state|status|phase|outcome)$/;
/** Targets have endless words for a job that has come to nothing, so only the words for success are listed. */
const SUCCESS =
  /^(ok|found|success(ful)?|succeeded|done|completed?|finished|processed|executed|applied|confirmed|created|active|open|ready|published|sent|delivered|paid|posted|settled|refunded)$/;
const REMARK = /^(message|msg|detail|reason|result)$/;
const ABSENCE = /notfound|nosuch|^(none|unknown|missing)$/;

const plain = (name: string) => name.toLowerCase().replace(/[^a-z]/g, '');

type Member = { readonly name: string; readonly item: Json };

const membersOf = (value: JsonObject): Member[] =>
  Object.entries(value).map(([key, item]) => ({ name: plain(key), item }));

const saysSuccess = (item: Json) =>
  typeof item === 'string'
    ? SUCCESS.test(plain(item))
    : item === true || (typeof item === 'number' && item >= 200 && item <= 201);

const speaksAgainst = ({ name, item }: Member) =>
  (PRESENCE.test(name) && item === false) ||
  (name.startsWith('error') && Boolean(item) && !(isJsonArray(item) && item.length === 0)) ||
  (PROGRESS.test(name) && item !== null && !saysSuccess(item)) ||
  (REMARK.test(name) && typeof item === 'string' && ABSENCE.test(plain(item)));

/** Several results show the write, or its absence, only if they agree. */
const agreed = (results: readonly SearchResult[]): SearchResult =>
  results.every((result) => result === results[0]) ? (results[0] ?? 'nothing') : 'unclear';

function searchResultOfObject(value: JsonObject, isAddressed: boolean): SearchResult {
  if ('jsonrpc' in value) return 'error' in value ? 'unclear' : searchResultOf(value.result ?? null);
  const members = membersOf(value);
  if (members.some(speaksAgainst)) return 'unclear';
  if (members.some(({ name, item }) => IDENTITY.test(name) && item !== null)) {
    const wrapped = members.filter(({ name, item }) => WRAPPER.test(name) && typeof item === 'object');
    return agreed(['found', ...wrapped.map(({ item }) => searchResultOf(item, true))]);
  }

  const count = members.find(({ name, item }) => COUNT.test(name) && typeof item === 'number')?.item;
  const content = members.filter(({ name, item }) => item !== count || !COUNT.test(name));
  const results = content
    .filter(({ name }) => !ENVELOPE.test(name))
    .map(({ item }): SearchResult => {
      if (typeof item === 'object') return searchResultOf(item, isAddressed);
      // Without an id, plain fields may also be what a search says of itself: its time or its query.
      return isAddressed && item !== false ? 'found' : 'unclear';
    });
  if (count !== undefined) results.push(count === 0 ? 'nothing' : 'found');
  return results.length === 0 ? 'unclear' : agreed(results);
}

/** An item of a list of results is a result, also without an id. */
function searchResultOfItem(item: Json): SearchResult {
  if (typeof item === 'string') return 'found';
  if (!isJsonObject(item)) return searchResultOf(item);
  const members = membersOf(item);
  return members.length === 0 || members.some(speaksAgainst) ? 'unclear' : 'found';
}

/** `isAddressed` says that only the write's own record can have come back, so that it needs no id. */
export function searchResultOf(value: Json, isAddressed = false): SearchResult {
  if (value === null) return 'nothing';
  if (isJsonObject(value)) return searchResultOfObject(value, isAddressed);
  if (isJsonArray(value)) return agreed(value.map(searchResultOfItem));
  // Text may be "no such refund", or the page that a web server gives for every path.
  if (typeof value === 'string') return value === '' ? 'found' : 'unclear';
  return value === false || value === 0 ? 'unclear' : 'found';
}
