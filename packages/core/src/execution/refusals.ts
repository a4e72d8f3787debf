import { canonicalJson, isJsonObject, sameJson, type Json, type JsonObject } from '../values/json.ts';
import type { Review } from '../operation/review.ts';
import type { Answer } from './answer.ts';

export type Refused = Extract<Answer, { outcome: 'failed' | 'stale' | 'deferred' }>;

/** The target as it was read after a write. */
export interface StateAfter {
  readonly observed: JsonObject;
  /** Its ETag or the like is no longer the one that the write was conditional on. */
  readonly hasNewTag: boolean;
  /** Whether the action's `verify` holds. Undefined if there is no `verify`, or if it also held before the write. */
  readonly isAsIntended: boolean | undefined;
}

/**
 * Compares only letters and digits, ignoring case. Targets trim text, change its case and turn numbers into text, and
 * the value is then still the one that we sent.
 */
export function resembles(left: Json, right: Json): boolean {
  const lettersAndDigitsOf = (value: Json) =>
    canonicalJson(value)
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]/gu, '');
  return lettersAndDigitsOf(left) === lettersAndDigitsOf(right);
}

/** Whether the state has a field that was also sent, and holds a different value in it. */
function contradicts(state: Json, sent: Json | undefined): boolean {
  if (sent === undefined) return false;
  if (!isJsonObject(sent))
    return typeof state === typeof sent && typeof sent !== 'object' && !resembles(state, sent);
  if (!isJsonObject(state)) return false;
  return Object.entries(sent).some(
    ([field, value]) => Object.hasOwn(state, field) && contradicts(state[field] ?? null, value),
  );
}

/** The observations that can be compared with what was sent: they share a field with it, or are of the same type. */
function comparableStates(observed: JsonObject, sent: Json | undefined): Json[] {
  return Object.values(observed).filter((state) =>
    isJsonObject(sent)
      ? isJsonObject(state) && Object.keys(sent).some((field) => Object.hasOwn(state, field))
      : typeof state === typeof sent,
  );
}

/**
 * A proxy may repeat a PUT or DELETE whose answer it lost, and pass on the refusal of that repeat. Says whether
 * the state afterwards shows that no earlier copy of the request can have worked.
 */
export function refusalStands(
  refusal: Refused,
  { observed: before, request, undoes }: Pick<Review, 'observed' | 'request' | 'undoes'>,
  { observed: after, hasNewTag, isAsIntended }: StateAfter,
): boolean {
  const states = Object.entries(after);
  if (states.length === 0 || isAsIntended) return false;
  const hasMoved = !sameJson(before, after);
  const saysGone = refusal.outcome === 'failed' && refusal.code === 'not_found';
  if (!hasMoved && states.every(([, state]) => state === null)) return refusal.outcome !== 'stale';
  // "Not found" and "stale" both say that the state has changed. A read that shows no change must be lagging, so it
  // proves nothing.
  if ((saysGone || refusal.outcome === 'stale') && !hasMoved && !hasNewTag) return false;
  if (isAsIntended === false) return true;
  const disagreements = comparableStates(after, request.body).map((state) =>
    contradicts(state, request.body),
  );
  // If an undo sends the very values that were observed for it, reads were lagging behind the write that it reverses.
  // The state then looks the same whether or not the undo worked.
  if (undoes && !hasMoved && disagreements.length > 0 && !disagreements.includes(true)) return false;
  if (request.method === 'DELETE') {
    const hasVanished = states.some(([name, state]) => state === null && before[name] !== null);
    return !hasVanished && (refusal.outcome === 'stale' || !hasMoved);
  }
  // An unrelated record may have a field of the same name, so every comparable observation must hold other values.
  const holdsOtherValues = disagreements.length > 0 && !disagreements.includes(false);
  return holdsOtherValues || (!hasMoved && refusal.outcome !== 'stale');
}
