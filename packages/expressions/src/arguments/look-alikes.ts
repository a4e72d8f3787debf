// Go and .NET read JSON names without regard to case. There `Table` sets the field that rules saw as `table`.
import { foldCase, isJsonObject, type Json, type JsonObject } from '@countersign/core';
import { spend } from '../budget.ts';
import { quote } from '../errors.ts';
import { ArgumentError, subjectAt } from './faults.ts';
import type { Path } from './validator.ts';

const STEPS_PER_NAME = 20;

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
  if (unknown.length === 0 || (known.length === 0 && !amongThemselves)) return;
  spend(STEPS_PER_NAME * (known.length + unknown.length));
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
  path: (string | number)[] = [],
): void {
  if (typeof value !== 'object' || value === null || paths.length === 0) return;
  const isReadWhole = paths.some((steps) => steps.length === 0);
  const names = isJsonObject(value) ? Object.keys(value) : undefined;
  if (names?.length) {
    const read = [...paths.flatMap((steps) => steps.slice(0, 1)), ...(isReadWhole ? keys : [])];
    // A declared name stands as it is, and most objects have no other.
    const declared = declaredIn(value) ?? [];
    if (names.some((name) => !declared.includes(name)))
      refuseLookAlikes(names, [...new Set([...read, ...declared])], { path, amongThemselves: isReadWhole });
  }
  const whole = { paths: isReadWhole ? [[]] : [], keys };
  for (const name of names ?? (value as readonly Json[]).keys()) {
    const item = (value as JsonObject)[name] as Json;
    if (typeof item !== 'object') continue;
    const below = paths.filter((steps) => steps[0] === name).map((steps) => steps.slice(1));
    path.push(name);
    refuseMisread(
      item,
      below.length === 0 ? whole : { paths: [...whole.paths, ...below], keys },
      declaredIn,
      path,
    );
    path.pop();
  }
}
