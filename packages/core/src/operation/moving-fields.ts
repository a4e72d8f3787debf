// The observed fields that `recheck` names. They may move between the approval and the write.
import { canonicalJson, isJsonArray, isJsonObject, sameJson } from '../values/json.ts';
import type { Json, JsonObject } from '../values/json.ts';
import { findChanges, type Translation } from './review.ts';

export const MAY_MOVE = 'A change there does not void the approval. Checks and rules run on the new values.';

/** Leaves out the named fields. A dot goes down a level, and a list is taken item by item, as in `bind`. */
export function withoutFields(value: Json, paths: readonly string[] = []): Json {
  if (paths.length === 0) return value;
  if (isJsonArray(value)) return value.map((item) => withoutFields(item, paths));
  if (!isJsonObject(value)) return value;
  const within = (key: string) =>
    paths.flatMap((path) => (path.startsWith(`${key}.`) ? [path.slice(key.length + 1)] : []));
  return Object.fromEntries(
    Object.entries(value)
      .filter(([key]) => !paths.includes(key))
      .map(([key, item]) => [key, withoutFields(item, within(key))]),
  );
}

/** The part of an observed state that an approval depends on. */
export const fixedPartOf = (observed: JsonObject, { mayMove }: Pick<Translation, 'mayMove'>): JsonObject =>
  withoutFields(observed, mayMove) as JsonObject;

/**
 * A new translation, with what was shown in place of the fields that may move. It is returned as it is if anything
 * else in the state has moved too. With `isVersionExpected`, the agent has tied the write to one `version`.
 */
export function withMovesUndone<Now extends Partial<Translation>>(
  shown: Translation,
  now: Now,
  isVersionExpected = false,
): Now {
  if (!shown.mayMove || !now.observed) return now;
  if (!sameJson(fixedPartOf(shown.observed, shown), fixedPartOf(now.observed, shown))) return now;
  const moves = canonicalJson(findChanges(shown.observed, now.observed));
  const fixedContent = (hashes: readonly string[] = []) => hashes.filter((hash) => !moves.includes(hash));
  const isContentFixed = sameJson(fixedContent(shown.boundContent), fixedContent(now.boundContent));
  return {
    ...now,
    observed: shown.observed,
    ...(isContentFixed && { boundContent: shown.boundContent }),
    ...(now.version !== undefined && !isVersionExpected && { version: shown.version }),
  };
}
