// Reads a template backwards. A symlink leads to another path, and rules must see the arguments that name it.
import { canonicalTarget, isJsonArray, isJsonObject, type Json, type JsonObject } from '@countersign/core';
import type { Expression, Piece } from './types.ts';

/** The fields after `args`, if the expression is one argument and nothing more. */
export const argumentPathOf = (expression: Expression | undefined): readonly string[] | undefined =>
  expression?.isReference && expression.references[0]?.[0] === 'args'
    ? expression.references[0].slice(1)
    : undefined;

export const valueAt = (value: Json | undefined, [name, ...rest]: readonly string[]): Json | undefined =>
  name === undefined
    ? value
    : valueAt(isJsonObject(value) && Object.hasOwn(value, name) ? value[name] : undefined, rest);

/** A copy with another value at a path that exists. */
export function withValueAt(
  object: JsonObject,
  [name = '', ...rest]: readonly string[],
  value: Json,
): JsonObject {
  return {
    ...object,
    [name]: rest.length > 0 ? withValueAt(object[name] as JsonObject, rest, value) : value,
  };
}

export const stringsIn = (value: Json | undefined): string[] => {
  if (typeof value === 'string') return [value];
  return isJsonArray(value) || isJsonObject(value) ? Object.values(value).flatMap(stringsIn) : [];
};

/** Stands for an argument. No path or target holds it. */
const GAP = '\0';

const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/**
 * The arguments with which a template, rendered to `pieces` with `args`, would give `text` instead.
 * Only arguments that stand alone between `{{ }}` can vary, and only the last of them can hold a slash.
 */
export function solveFor(text: string, pieces: readonly Piece[], args: JsonObject): JsonObject | undefined {
  const paths = pieces.map(({ expression }) => argumentPathOf(expression));
  // `text` is canonical, so the template's own text must be too.
  const outline = canonicalTarget(pieces.map((piece, at) => (paths[at] ? GAP : piece.text)).join(''));
  const pattern = escaped(outline)
    .replace(/\0(?=[^\0]*$)/, '(.+)')
    .replaceAll(GAP, '([^/]+)');
  const found = new RegExp(`^${pattern}$`, 's').exec(text)?.slice(1);
  if (!found) return undefined;
  const unknowns = paths.filter((path) => path !== undefined);
  const solved = unknowns.reduce((partial, path, at) => {
    const value = found[at] as string;
    return withValueAt(partial, path, typeof valueAt(args, path) === 'number' ? Number(value) : value);
  }, args);
  // An argument may appear twice, and a number has one way to be written.
  const isRight = unknowns.every((path, at) => {
    const value = valueAt(solved, path);
    return typeof value === 'number' ? JSON.stringify(value) === found[at] : value === found[at];
  });
  return isRight ? solved : undefined;
}
