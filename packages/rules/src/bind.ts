import { fieldOf } from '@countersign/config';
import {
  isJsonArray,
  isJsonObject,
  mapStrings,
  sameJson,
  sha256,
  type Json,
  type JsonObject,
} from '@countersign/core';

/** Observed text beyond this is recorded by its hash. */
const MAX_RECORDED_TEXT_LENGTH = 256 * 1024;

/** Keeps only the named fields. A dot goes down a level, and a list is bound item by item. */
export function keepBound(value: Json, paths: readonly string[] | undefined): Json {
  if (!paths) return value;
  if (isJsonArray(value)) return value.map((item) => keepBound(item, paths));
  if (!isJsonObject(value)) return value;
  const kept: [string, Json][] = [];
  for (const [key, item] of Object.entries(value)) {
    const inner = paths.filter((path) => path[key.length] === '.' && path.startsWith(key));
    if (paths.includes(key) || paths.includes(`${key}?`)) kept.push([key, item]);
    else if (inner.length > 0)
      kept.push([
        key,
        keepBound(
          item,
          inner.map((path) => path.slice(key.length + 1)),
        ),
      ]);
  }
  return Object.fromEntries(kept);
}

/** Whether `bind` keeps any part of the value at the path `place`. */
export const touchesBound = (place: string, paths: readonly string[] | undefined): boolean =>
  paths
    ?.map(fieldOf)
    .some((path) => place === '' || `${path}.`.startsWith(`${place}.`) || place.startsWith(`${path}.`)) ??
  true;

/**
 * Whether a reply lacks the field at `path`. Only an object can lack a field. An empty list or a null on the way is
 * itself bound, and does not show whether the field exists.
 */
function isLacking(value: Json, path: string): boolean {
  if (isJsonArray(value)) {
    const holders = value.filter((item) => typeof item === 'object' && item !== null && !sameJson(item, []));
    return holders.length > 0 && holders.every((item) => isLacking(item, path));
  }
  if (!isJsonObject(value)) return false;
  return !Object.entries(value).some(
    ([key, item]) =>
      key === path || (path.startsWith(`${key}.`) && !isLacking(item, path.slice(key.length + 1))),
  );
}

/**
 * The fields of `bind` that the replies lack and that may be misspelt. A misspelt field looks just like one that is
 * not set yet, so a missing field is accepted only if it ends in `?` or an expression reads it.
 */
export const findUnmatched = (
  replies: readonly Json[],
  paths: readonly string[] | undefined,
  isRead: (path: string) => boolean,
): string[] =>
  (paths ?? []).filter((path) => !path.endsWith('?') && isLacking(replies, path) && !isRead(path));

/** Where `observed` holds the hash of a whole reply. No observation can have such a name. */
export const wholeReplyKey = (name: string): string => `${name} (whole reply)`;

/**
 * Drops the hashes of whole replies that `recorded` lacks. The first release recorded none, and its proposals must
 * not go stale for that.
 */
export const withoutNewerBindings = (now: JsonObject, recorded: JsonObject): JsonObject =>
  Object.fromEntries(
    Object.entries(now).filter(([key]) => key in recorded || !key.endsWith(wholeReplyKey(''))),
  );

interface LargeContent {
  readonly hashes: readonly string[];
  /** In observed state the stand-in is a map, so that a rule which reads it as text throws and denies. */
  readonly observed: Json;
  /** Puts a stand-in wherever the content went: the request, the summary, the diff. */
  replaceIn<Value extends Json>(value: Value): Value;
}

export function bindLargeContent(observed: Json): LargeContent {
  const hashByText = new Map<string, string>();
  const recorded = mapStrings(observed, (text) => {
    if (text.length <= MAX_RECORDED_TEXT_LENGTH) return text;
    const hash = sha256(text);
    hashByText.set(text, hash);
    return { omitted: 'too large to record', sha256: hash, bytes: Buffer.byteLength(text) };
  });
  const replace = (text: string) =>
    [...hashByText].reduce(
      (rest, [content, hash]) => rest.split(content).join(`[content with SHA-256 ${hash}]`),
      text,
    );
  return {
    hashes: [...hashByText.values()],
    observed: recorded,
    replaceIn: (value) => (hashByText.size === 0 ? value : (mapStrings(value, replace) as typeof value)),
  };
}
