import { canonicalJson, isJsonObject, sameJson, type Json, type JsonObject } from '../values/json.ts';
import type { Review } from '../operation/review.ts';
import type { Answer } from './answer.ts';

export type Refused = Extract<Answer, { outcome: 'failed' | 'stale' | 'deferred' }>;

/** The target as it was read after a write. */
export interface StateAfter {
  readonly observed: JsonObject;
  /** Its ETag or the like is no longer the one that the write was conditional on. */
  readonly hasNewTag: boolean;
  /** What the action's `verify` says of it. Nothing, if there is none or it cannot tell before from after. */
  readonly isAsIntended: boolean | undefined;
}

/** Targets trim, change case and turn numbers into text, and the value is then still ours. */
export function resembles(left: Json, right: Json): boolean {
  const core = (value: Json) =>
    canonicalJson(value)
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]/gu, '');
  return core(left) === core(right);
}

/** Whether the state has a place for something that was sent, and holds another value there. */
function contradicts(state: Json, sent: Json | undefined): boolean {
  if (sent === undefined) return false;
  if (!isJsonObject(sent))
    return typeof state === typeof sent && typeof sent !== 'object' && !resembles(state, sent);
  if (!isJsonObject(state)) return false;
  return Object.entries(sent).some(
    ([field, value]) => Object.hasOwn(state, field) && contradicts(state[field] ?? null, value),
  );
}

/** The observations that have a place for what was sent. */
function placesFor(observed: JsonObject, sent: Json | undefined): Json[] {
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
  // These refusals say that the state has moved. A read that shows no move is behind, and so proves nothing.
  if ((saysGone || refusal.outcome === 'stale') && !hasMoved && !hasNewTag) return false;
  if (isAsIntended === false) return true;
  const disagreements = placesFor(after, request.body).map((state) => contradicts(state, request.body));
  // An undo that sends what was shown already was proposed while reads lagged behind the write that it reverses.
  // The state then looks the same whether or not the undo worked.
  if (undoes && !hasMoved && disagreements.length > 0 && !disagreements.includes(true)) return false;
  if (request.method === 'DELETE') {
    const hasVanished = states.some(([name, state]) => state === null && before[name] !== null);
    return !hasVanished && (refusal.outcome === 'stale' || !hasMoved);
  }
  // Another record with a field of the same name proves nothing, so every observation with a say must agree.
  const holdsOtherValues = disagreements.length > 0 && !disagreements.includes(false);
  return holdsOtherValues || (!hasMoved && refusal.outcome !== 'stale');
}
