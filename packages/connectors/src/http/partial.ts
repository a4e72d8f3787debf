import { isJsonArray, isJsonObject, type Json, type JsonObject } from '@countersign/core';

// Names are compared in lower case and without signs, so that `has_more` and `hasMore` are one.
const MORE_FLAGS = new Set(['hasmore', 'hasnext', 'hasnextpage', 'istruncated', 'incompleteresults']);
const CURSOR = /^(next(page(token|url|uri)?|token|cursor|link|marker|offset|recordsurl)|odatanextlink)$/;
/** Members in which targets keep what they say of paging, beside the list. */
const WRAPPER = /^(meta|metadata|responsemetadata|links|pages|paging|pagination|pageinfo)$/;

const plain = (name: string) => name.toLowerCase().replace(/[^a-z]/g, '');

function saysMore(object: JsonObject, isRecord: boolean): boolean {
  return Object.entries(object).some(([key, value]) => {
    const name = plain(key);
    if (MORE_FLAGS.has(name)) return value === true;
    // A record's `next` is its neighbour, and its `metadata` is whatever its users put there.
    if (isRecord) return false;
    if (CURSOR.test(name) || name === 'next') return Boolean(value);
    return WRAPPER.test(name) && isJsonObject(value) && saysMore(value, false);
  });
}

const holdsList = (object: JsonObject) => Object.values(object).some(isJsonArray);

/**
 * The places in a body, as `bind` names them, that say they hold only a part of a list: by `has_more`, a cursor,
 * GraphQL's `pageInfo` and the like. How to ask for the rest differs from target to target, so it is not followed.
 */
export function findPartialLists(value: Json, path = ''): string[] {
  if (isJsonArray(value)) return [...new Set(value.flatMap((item) => findPartialLists(item, path)))];
  if (!isJsonObject(value)) return [];
  const isPage = holdsList(value) && saysMore(value, 'id' in value);
  return Object.entries(value).flatMap(([key, item]) => {
    if (typeof item !== 'object' || item === null) return [];
    const inner = path === '' ? key : `${path}.${key}`;
    return isPage && isJsonArray(item) ? [inner] : findPartialLists(item, inner);
  });
}
