import { isJsonArray, isJsonObject, type Json, type JsonObject } from '@countersign/core';

// Names are compared in lower case and without signs, so that `has_more` and `hasMore` are one.
const MORE_FLAGS = new Set(['hasmore', 'hasnext', 'hasnextpage', 'istruncated', 'incompleteresults', 'more']);
const LAST_FLAGS = new Set(['islast', 'islastpage', 'lastpage', 'last']);
/** A bare `total` may be a price. */
const TOTAL = /^total(count|size|items|results|elements)$/;
const PAGE = /^(current)?page(number)?$/;
const PAGES = /^(totalpages|pagecount|lastpage)$/;
const CURSOR =
  /^(next(page(token|url|uri)?|token|cursor|link|marker|offset|recordsurl)|odatanextlink|lastevaluatedkey|continue|continuationtoken)$/;
/** Members beside a list in which targets put their paging details. */
const WRAPPER = /^(meta|metadata|responsemetadata|links|pages|paging|pagination|pageinfo)$/;

const plain = (name: string) => name.toLowerCase().replace(/[^a-z]/g, '');

const numberNamed = (object: JsonObject, pattern: RegExp) =>
  Object.entries(object).find(
    ([key, value]) => pattern.test(plain(key)) && typeof value === 'number',
  )?.[1] as number | undefined;

/** Whether this object says that its list continues. `length` is the length of its longest list. */
function saysMore(object: JsonObject, isRecord: boolean, length: number): boolean {
  const isShort = (numberNamed(object, TOTAL) ?? 0) > length;
  const hasMorePages = (numberNamed(object, PAGES) ?? 0) > Math.max(1, numberNamed(object, PAGE) ?? Infinity);
  if (!isRecord && (isShort || hasMorePages)) return true;
  return Object.entries(object).some(([key, value]) => {
    const name = plain(key);
    if (MORE_FLAGS.has(name)) return value === true;
    // A record's `next` is its neighbour, and its `metadata` is whatever its users put there.
    if (isRecord) return false;
    if (LAST_FLAGS.has(name)) return value === false;
    if (CURSOR.test(name) || name === 'next') return Boolean(value);
    // A number says where this page begins. Text is a cursor, as at Airtable.
    if (name === 'offset') return typeof value === 'string' && /\D/.test(value);
    return WRAPPER.test(name) && isJsonObject(value) && saysMore(value, false, length);
  });
}

const lengthsIn = (object: JsonObject) =>
  Object.values(object).flatMap((item) => (isJsonArray(item) ? [item.length] : []));

/** GitLab and others return a bare list, and announce the next page in a header. */
export const hasNextPageHeader = (headers: Readonly<Record<string, string>>): boolean =>
  Object.entries(headers).some(
    ([name, value]) => /^x-next-(page|cursor|token)$/.test(name) && value.trim() !== '',
  );

/**
 * The places in a body, as `bind` names them, that say they hold only a part of a list: by `has_more`, a cursor,
 * GraphQL's `pageInfo` and the like. How to ask for the rest differs from target to target, so it is not followed.
 */
export function findPartialLists(value: Json, path = ''): string[] {
  if (isJsonArray(value)) return [...new Set(value.flatMap((item) => findPartialLists(item, path)))];
  if (!isJsonObject(value)) return [];
  const lengths = lengthsIn(value);
  const isPage =
    lengths.length > 0 &&
    saysMore(
      value,
      'id' in value,
      lengths.reduce((most, length) => Math.max(most, length)),
    );
  return Object.entries(value).flatMap(([key, item]) => {
    if (typeof item !== 'object' || item === null) return [];
    const inner = path === '' ? key : `${path}.${key}`;
    return isPage && isJsonArray(item) ? [inner] : findPartialLists(item, inner);
  });
}
