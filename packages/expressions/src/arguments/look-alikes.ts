// Go and .NET read JSON names without regard to case. There `Table` sets the field that rules saw as `table`.
import { foldCase, isJsonArray, isJsonObject, type Json } from '@countersign/core';
import { quote } from '../errors.ts';
import { ArgumentError, subjectAt } from './faults.ts';
import type { Path } from './validator.ts';

/** What the expressions that judge a call read of its arguments. */
export interface Reading {
  /** The fields that follow `args`, as in `['options', 'force']`. */
  readonly paths: readonly (readonly string[])[];
  /** Names that may be looked for anywhere below the end of a path. */
  readonly keys: readonly string[];
}

/** Refuses a name that could be taken for a known one or, if `amongThemselves`, for another of `names`. */
export function refuseLookAlikes(
  names: readonly string[],
  known: readonly string[],
  { path, amongThemselves }: { path: Path; amongThemselves: boolean },
): void {
  const unknown = names.filter((name) => !known.includes(name));
  if (unknown.length === 0) return;
  const taken = new Map(known.map((name) => [foldCase(name), name]));
  for (const name of unknown) {
    const folded = foldCase(name);
    const other = taken.get(folded);
    if (other !== undefined) {
      throw new ArgumentError(
        `${subjectAt([...path, name])} is not allowed, because a target may take it for ${quote(other)}; use only that spelling`,
      );
    }
    if (amongThemselves) taken.set(folded, name);
  }
}

/**
 * A free-form map may hold both `http_proxy` and `HTTP_PROXY`, until an expression looks into it.
 * `declaredIn` gives the names that the schema declares for an object, which stand as they are.
 */
export function refuseMisread(
  value: Json,
  { paths, keys }: Reading,
  declaredIn: (object: object) => readonly string[] | undefined,
  path: Path = [],
): void {
  if (typeof value !== 'object' || value === null || paths.length === 0) return;
  const isReadWhole = paths.some((steps) => steps.length === 0);
  if (isJsonObject(value)) {
    const read = [...paths.flatMap((steps) => steps.slice(0, 1)), ...(isReadWhole ? keys : [])];
    const known = [...read, ...(declaredIn(value) ?? [])];
    refuseLookAlikes(Object.keys(value), known, { path, amongThemselves: isReadWhole });
  }
  for (const [name, item] of isJsonArray(value) ? value.entries() : Object.entries(value)) {
    if (typeof item !== 'object') continue;
    const below = paths.filter((steps) => steps.length === 0 || steps[0] === name);
    refuseMisread(item, { paths: below.map((steps) => steps.slice(1)), keys }, declaredIn, [...path, name]);
  }
}
