// Which parts of the observed state a write has changed, and whether anyone else had a hand in them.
import {
  canonicalJson,
  isJsonArray,
  isJsonObject,
  sameJson,
  type Json,
  type JsonObject,
} from '../values/json.ts';
import type { Proposal } from '../operation/proposal.ts';
import type { PartialReview } from '../operation/review.ts';
import { resembles } from './refusals.ts';

/** A field whose value differs between two states. One that is not there is null. */
interface ChangedField {
  readonly name: string;
  readonly was: Json;
  readonly is: Json;
}

export function changedFields(was: Json = null, is: Json = null, name = ''): ChangedField[] {
  if (sameJson(was, is)) return [];
  if (!isJsonObject(was) && !isJsonObject(is)) return [{ name, was, is }];
  const [before, after] = [isJsonObject(was) ? was : {}, isJsonObject(is) ? is : {}];
  return Object.keys({ ...before, ...after }).flatMap((key) => changedFields(before[key], after[key], key));
}

export function leavesOf(value: Json | undefined): string[] {
  if (isJsonArray(value)) return value.flatMap(leavesOf);
  return isJsonObject(value) ? Object.values(value).flatMap(leavesOf) : [canonicalJson(value)];
}

const isPlainValue = (value: Json | undefined): value is string | number | boolean =>
  value !== undefined && value !== '' && typeof value !== 'object';

/**
 * Whether the state that was read back holds someone else's value in a field that an undo would restore. They may
 * have written between our write and that read. A value counts as ours if it resembles what was sent, or appears in
 * the target's reply.
 */
export function holdsAnotherValue(
  { args, request }: PartialReview,
  { reply, undoArgs }: { readonly reply: Json | undefined; readonly undoArgs: JsonObject },
  changed: readonly ChangedField[],
): boolean {
  const reported = leavesOf(reply ?? []);
  return Object.entries(undoArgs).some(([name, earlier]) => {
    const restored = changed.filter(({ was }) => !isJsonArray(was) && sameJson(was, earlier));
    if (restored.length === 0) return false;
    if (restored.some(({ is }) => isPlainValue(is) && reported.includes(canonicalJson(is)))) return false;
    if (request?.method === 'DELETE') return restored.every(({ is }) => isPlainValue(is));
    const sent = args[name];
    if (!isPlainValue(sent) || sent === earlier) return false;
    const isSent = ({ is }: ChangedField) =>
      resembles(is, sent) || (isPlainValue(is) && Number(is) === Number(sent));
    return !changed.some(isSent);
  });
}

function namesIn(value: Json | undefined): string[] {
  if (isJsonArray(value)) return value.flatMap(namesIn);
  return isJsonObject(value) ? Object.entries(value).flatMap(([name, item]) => [name, ...namesIn(item)]) : [];
}

const sizeOf = (state: Json) => leavesOf(state).filter((leaf) => leaf !== 'null').length;

/**
 * Whether a write may have changed these fields. Reads can lag, so this goes by the request: it sent a field of the
 * same name, or it is a deletion that has not yet been seen to remove anything.
 */
export function mayHaveWritten({ details, explanation }: Proposal, fields: readonly ChangedField[]): boolean {
  const { args = null, request, observed = {} } = details?.review ?? {};
  if (request?.method === 'DELETE') return sizeOf(explanation?.left ?? observed) >= sizeOf(observed);
  const sent = namesIn([args, request?.body ?? null]);
  return fields.some(({ name }) => sent.includes(name));
}
