// Which member of an old object or list is to be compared with which of the new.
import { canonicalJson, isJsonObject, type Json, type JsonObject } from '../values/json.ts';
import { align, type Run } from './align.ts';
import { spend, type Effort } from './effort.ts';

/** A field's key, or an item's place: in the old list if it was removed, and otherwise in the new. */
export type Name = string | number;
export type Member = readonly [name: Name, value: Json];

/** What a name holds on each side. A side is missing where it held nothing. */
export interface Pair {
  readonly before?: Member;
  readonly after?: Member;
  readonly isSame?: boolean;
}

export function* pairFields(before: JsonObject, after: JsonObject): Generator<Pair> {
  const memberOf = (object: JsonObject, key: string): Member | undefined =>
    Object.hasOwn(object, key) ? [key, object[key] as Json] : undefined;
  for (const key of Object.keys(before)) yield { before: memberOf(before, key), after: memberOf(after, key) };
  for (const key of Object.keys(after))
    if (!Object.hasOwn(before, key)) yield { after: memberOf(after, key) };
}

const MAX_FIELDS_TRIED = 12;
const STEPS_PER_ITEM = 4;

const valueAt = (item: Json, key: string) => {
  const value = isJsonObject(item) && Object.hasOwn(item, key) ? item[key] : undefined;
  return typeof value === 'string' || typeof value === 'number' ? String(value) : '';
};

/** The field, such as an id, that tells the items of each side apart and finds most of them on the other. */
function identifyingField(
  before: readonly Json[],
  after: readonly Json[],
  effort: Effort,
): string | undefined {
  const [first] = before;
  const keys = isJsonObject(first) ? Object.keys(first).slice(0, MAX_FIELDS_TRIED) : [];
  let best: { key?: string; count: number } = { count: 0 };
  for (const key of keys) {
    if (best.count === Math.min(before.length, after.length)) break;
    if (!spend(effort, 'steps', STEPS_PER_ITEM * (before.length + after.length))) break;
    const valuesIn = (items: readonly Json[]) => new Set(items.map((item) => valueAt(item, key)));
    const [was, now] = [valuesIn(before), valuesIn(after)];
    if (was.size < before.length || now.size < after.length) continue;
    const count = [...was].filter((value) => value !== '' && now.has(value)).length;
    if (count > best.count) best = { key, count };
  }
  return best.key;
}

/** Runs of the items that the field finds on both sides, with places counted in the whole lists. */
function byIdentity(before: readonly Json[], after: readonly Json[], run: Run, effort: Effort): Run[] {
  const [was, now] = [
    before.slice(run.beforeStart, run.beforeEnd),
    after.slice(run.afterStart, run.afterEnd),
  ];
  const key = was.length + now.length > 2 ? identifyingField(was, now, effort) : undefined;
  if (key === undefined) return [run];
  const valuesIn = (items: readonly Json[]) => items.map((item) => valueAt(item, key));
  return align(valuesIn(was), valuesIn(now), effort).map((inner) => ({
    isSame: false,
    beforeStart: run.beforeStart + inner.beforeStart,
    beforeEnd: run.beforeStart + inner.beforeEnd,
    afterStart: run.afterStart + inner.afterStart,
    afterEnd: run.afterStart + inner.afterEnd,
  }));
}

function runsOf(before: readonly Json[], after: readonly Json[], effort: Effort): Run[] {
  const whole = {
    isSame: false,
    beforeStart: 0,
    beforeEnd: before.length,
    afterStart: 0,
    afterEnd: after.length,
  };
  if (before.length + after.length <= 2) return [whole];
  if (!spend(effort, 'steps', STEPS_PER_ITEM * (before.length + after.length))) return [whole];
  const textsOf = (items: readonly Json[]) =>
    items.map((item) => {
      const text = canonicalJson(item);
      // A list within a list is written out again, so that is paid for each time.
      effort.steps -= text.length >> 1;
      return text;
    });
  return align(textsOf(before), textsOf(after), effort).flatMap((run) =>
    run.isSame ? run : byIdentity(before, after, run, effort),
  );
}

/** Where as many items came as went, each is compared with the one in its place. Others were removed or inserted. */
export function* pairItems(before: readonly Json[], after: readonly Json[], effort: Effort): Generator<Pair> {
  const memberOf = (list: readonly Json[], place: number): Member => [place, list[place] as Json];
  for (const { isSame, beforeStart, beforeEnd, afterStart, afterEnd } of runsOf(before, after, effort)) {
    if (beforeEnd - beforeStart === afterEnd - afterStart) {
      for (let from = beforeStart, to = afterStart; from < beforeEnd; from++, to++)
        yield { before: memberOf(before, from), after: memberOf(after, to), isSame };
      continue;
    }
    for (let from = beforeStart; from < beforeEnd; from++) yield { before: memberOf(before, from) };
    for (let to = afterStart; to < afterEnd; to++) yield { after: memberOf(after, to) };
  }
}
