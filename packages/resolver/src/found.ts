import { isJsonArray, isJsonObject, type Json, type JsonObject } from '@countersign/core';

export type Search = 'found' | 'nothing' | 'unclear';

// Names are compared in lower case and without signs.
const IDENTITY = /^(id|uuid|guid)$/;
const COUNT =
  /^(count|total|total(count|size|items|results|elements)|resultcount|rowcount|matches|hits|results)$/;
/** What targets put around the results of a search. None of it is a result. */
const ENVELOPE =
  /^(ok|success|status|code|message|object|kind|etag|url|errors?|warnings|meta|metadata|responsemetadata|extensions|links|paging|pagination|pageinfo|page|pages|pagesize|perpage|totalpages|limit|offset|start|startat|maxresults|cursor|requestid|traceid|incompleteresults|(has|next|prev|odata)\w*)$/;
const PRESENCE = /^(found|exists)$/;
const PROGRESS = /^(state|status|phase)$/;
/** A record in such a state is a job that has not come to anything, or not yet. */
const UNFINISHED =
  /^(queued|pending|waiting|scheduled|accepted|running|processing|inprogress|started|fail(ed|ure)|error(ed)?|cancell?ed|aborted|rejected|dropped|notfound)$/;

const ABSENCE = /notfound|nosuch|^(none|unknown|missing)$/;

const plain = (name: string) => name.toLowerCase().replace(/[^a-z]/g, '');

type Member = { readonly name: string; readonly item: Json };

const speaksAgainst = ({ name, item }: Member) =>
  (PRESENCE.test(name) && item === false) ||
  (name === 'error' && Boolean(item)) ||
  (PROGRESS.test(name) && typeof item === 'string' && UNFINISHED.test(plain(item)));

const membersOf = (value: JsonObject): Member[] =>
  Object.entries(value).map(([key, item]) => ({ name: plain(key), item }));

/** Several results show the write, or its absence, only if they agree. */
const agreed = (results: readonly Search[]): Search =>
  results.every((result) => result === results[0]) ? (results[0] ?? 'nothing') : 'unclear';

function searchResultOfObject(value: JsonObject): Search {
  // JSON-RPC's `id` is the request's.
  if ('jsonrpc' in value) return 'error' in value ? 'unclear' : searchResultOf(value.result ?? null);
  const members = membersOf(value);
  if (members.some(speaksAgainst)) return 'unclear';
  if (members.some(({ name, item }) => IDENTITY.test(name) && item !== null)) return 'found';

  const count = members.find(({ name, item }) => COUNT.test(name) && typeof item === 'number')?.item;
  const content = members
    .filter(({ name }) => !COUNT.test(name) && !ENVELOPE.test(name))
    .map(({ item }) => item);
  if (content.length === 0) return count === 0 ? 'nothing' : count ? 'found' : 'unclear';
  // Plain fields without an id may be a record, or what a search says of itself: its time, its query, its error.
  if (content.some((item) => typeof item !== 'object')) return 'unclear';
  const result = agreed(content.map(searchResultOf));
  return result === 'nothing' && count ? 'unclear' : result;
}

/**
 * What the reply to `reconcile` shows where no `found_when` says. Both mistakes are costly, since one reports a write
 * that never happened and the other invites a second, so a reply that could be read either way is `unclear`.
 */
export function searchResultOf(value: Json): Search {
  if (value === null) return 'nothing';
  if (isJsonObject(value)) return searchResultOfObject(value);
  if (!isJsonArray(value)) return value === false || value === 0 ? 'unclear' : 'found';
  // An item of a list of results is a result, also without an id.
  const resultOfItem = (item: Json): Search => {
    if (!isJsonObject(item)) return searchResultOf(item);
    const members = membersOf(item);
    return members.length === 0 || members.some(speaksAgainst) ? 'unclear' : 'found';
  };
  return agreed(value.map(resultOfItem));
}

/** Plain fields, of which none says no. At the write's own address these need no id, since the address is one. */
export function isPlainRecord(value: Json): boolean {
  const members = isJsonObject(value) ? membersOf(value) : [];
  const saysNo = ({ name, item }: Member) =>
    typeof item === 'object' ||
    item === false ||
    name.startsWith('error') ||
    (COUNT.test(name) && item === 0) ||
    (typeof item === 'string' && ABSENCE.test(plain(item)));
  return (
    members.some(({ name }) => !ENVELOPE.test(name)) &&
    !members.some((member) => speaksAgainst(member) || saysNo(member))
  );
}
