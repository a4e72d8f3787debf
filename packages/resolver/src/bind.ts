import { isJsonArray, isJsonObject, mapStrings, sha256, type Json } from '@countersign/core';

/** Observed text beyond this is recorded by its hash. */
export const MAX_RECORDED_TEXT_LENGTH = 256 * 1024;

/** Keeps only the named fields. A dot goes down a level, and a list is bound item by item. */
export function keepBound(value: Json, paths: readonly string[] | undefined): Json {
  if (!paths) return value;
  if (isJsonArray(value)) return value.map((item) => keepBound(item, paths));
  if (!isJsonObject(value)) return value;
  const kept: [string, Json][] = [];
  for (const [key, item] of Object.entries(value)) {
    const inner = paths.filter((path) => path[key.length] === '.' && path.startsWith(key));
    if (paths.includes(key)) kept.push([key, item]);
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

export interface LargeContent {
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
