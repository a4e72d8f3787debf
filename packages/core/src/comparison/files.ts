import type { Translation } from '../operation/review.ts';
import { isJsonArray, isJsonObject, type Json } from '../values/json.ts';

/** A side is null where there is no such file. */
export interface ChangedFile {
  readonly path: string;
  readonly before: string | null;
  readonly after: string | null;
}

function fileIn(item: Json | undefined) {
  if (!isJsonObject(item) || Object.keys(item).length !== 2) return undefined;
  const { path, text } = item;
  return typeof path === 'string' && (typeof text === 'string' || text === null) ? { path, text } : undefined;
}

/** A diff is of files if both sides list the same paths, each with its `text` and nothing else that would go unseen. */
export function filesIn({ before, after }: NonNullable<Translation['diff']>): ChangedFile[] | undefined {
  if (!isJsonArray(before) || !isJsonArray(after) || before.length !== after.length) return undefined;
  const files = before.flatMap((item, place) => {
    const [was, now] = [fileIn(item), fileIn(after[place])];
    return was && was.path === now?.path ? { path: was.path, before: was.text, after: now.text } : [];
  });
  return files.length > 0 && files.length === before.length ? files : undefined;
}
