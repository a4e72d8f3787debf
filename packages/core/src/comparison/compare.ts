import { InputError } from '../errors.ts';
import type { Change } from '../operation/review.ts';
import { isJsonArray, isJsonObject, type Json } from '../values/json.ts';
import { parseJson } from '../values/parse-json.ts';
import { effortFor, type Effort } from './effort.ts';
import type { ChangedFile } from './files.ts';
import { pairFields, pairItems, type Member, type Name, type Pair } from './pairs.ts';
import { compareText, type Block, type Side } from './text.ts';

export type Entry =
  | { readonly side: Side; readonly members: readonly Member[] }
  | { readonly side: 'changed'; readonly name: Name; readonly difference: Difference };

export interface TextDifference {
  readonly kind: 'text';
  readonly before: string;
  readonly after: string;
  readonly blocks: readonly Block[];
  /** Where both texts hold JSON. It cannot show a change of layout, so it never takes the place of `blocks`. */
  readonly asJson?: Difference | 'too large';
}

export type Difference =
  | { readonly kind: 'same'; readonly value: Json }
  | { readonly kind: 'replaced'; readonly before: Json; readonly after: Json }
  | { readonly kind: 'object' | 'list'; readonly entries: readonly Entry[] }
  | TextDifference;

export interface Comparison {
  readonly difference: Difference;
  /** There was too much to compare closely, so some of what is shown as changed may be the same. */
  readonly isCoarse: boolean;
}

function entriesOf(pairs: Iterable<Pair>, effort: Effort): Entry[] {
  const entries: Entry[] = [];
  let group: { side: Side; members: Member[] } | undefined;
  const add = (side: Side, member: Member) => {
    if (group?.side !== side) entries.push((group = { side, members: [] }));
    group.members.push(member);
  };
  const rest = { removed: [] as Member[], added: [] as Member[] };
  let isFull = false;
  for (const { before, after, isSame } of pairs) {
    const isUntouched = isSame === true || before?.[1] === after?.[1];
    const isNewPlace =
      !isUntouched && (before && after ? true : group?.side !== (before ? 'removed' : 'added'));
    isFull ||= isNewPlace && effort.places <= 0;
    if (isFull) {
      effort.isCoarse = true;
      if (before) rest.removed.push(before);
      if (after) rest.added.push(after);
      continue;
    }
    const difference =
      before && after && !isUntouched ? differenceOf(before[1], after[1], effort) : undefined;
    if (after && (isUntouched || difference?.kind === 'same')) {
      add('same', after);
      continue;
    }
    if (isNewPlace) effort.places--;
    if (after && difference && difference.kind !== 'replaced') {
      entries.push({ side: 'changed', name: after[0], difference });
      group = undefined;
      continue;
    }
    if (before) add('removed', before);
    if (after) add('added', after);
  }
  for (const side of ['removed', 'added'] as const)
    if (rest[side].length > 0) entries.push({ side, members: rest[side] });
  return entries;
}

const LOOKS_LIKE_JSON = /^\s*(?:\{\s*["}]|\[)/;

/** Text that two readers could parse differently, such as with a repeated key, is compared only as text. */
function differenceAsJson(before: string, after: string, effort: Effort): TextDifference['asJson'] {
  if (!LOOKS_LIKE_JSON.test(before) || !LOOKS_LIKE_JSON.test(after)) return undefined;
  if (before.length + after.length > effort.parsedLength) return 'too large';
  effort.parsedLength -= before.length + after.length;
  try {
    return differenceOf(parseJson(before), parseJson(after), effort);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function differenceOf(before: Json, after: Json, effort: Effort): Difference {
  if (before === after) return { kind: 'same', value: after };
  if (typeof before === 'string' && typeof after === 'string') {
    const blocks = compareText(before, after, effort);
    return { kind: 'text', before, after, blocks, asJson: differenceAsJson(before, after, effort) };
  }
  const structure = (kind: 'object' | 'list', pairs: Iterable<Pair>): Difference => {
    const entries = entriesOf(pairs, effort);
    return entries.every(({ side }) => side === 'same') ? { kind: 'same', value: after } : { kind, entries };
  };
  if (isJsonObject(before) && isJsonObject(after)) return structure('object', pairFields(before, after));
  if (isJsonArray(before) && isJsonArray(after)) return structure('list', pairItems(before, after, effort));
  return { kind: 'replaced', before, after };
}

/** How two values differ, for a person to read. Both can be rebuilt from the result. */
export function compareValues(before: Json, after: Json): Comparison {
  const effort = effortFor(JSON.stringify(before).length + JSON.stringify(after).length);
  return { difference: differenceOf(before, after, effort), isCoarse: effort.isCoarse };
}

export interface FileComparison {
  readonly files: readonly { readonly path: string; readonly difference: Difference }[];
  readonly isCoarse: boolean;
}

/** The same for several files, which share one budget. */
export function compareFiles(changed: readonly ChangedFile[]): FileComparison {
  const effort = effortFor(JSON.stringify(changed).length);
  const files = changed.map(({ path, before, after }) => ({
    path,
    difference: differenceOf(before, after, effort),
  }));
  return { files, isCoarse: effort.isCoarse };
}

/** The same for changes that were found already, as the fields of one object whose keys are their paths. */
export function compareChanges(changes: readonly Change[]): Comparison {
  const effort = effortFor(JSON.stringify(changes).length);
  const memberOf = (path: string, value?: Json): Member | undefined =>
    value === undefined ? undefined : [path || 'value', value];
  const pairs = changes.map(({ path, before, after }) => ({
    before: memberOf(path, before),
    after: memberOf(path, after),
  }));
  return { difference: { kind: 'object', entries: entriesOf(pairs, effort) }, isCoarse: effort.isCoarse };
}
