// From arguments to the names of targets, such that a name says exactly what is sent.
import { connectorTypeNamed, namingPathsOf, variablesFor } from '@countersign/config';
import type { Action, Configuration, Situation } from '@countersign/config';
import {
  canonicalTarget,
  fail,
  foldCase,
  isJsonArray,
  MAX_TARGET_LENGTH,
  ok,
  reasonToRefuseTarget,
  resolveDots,
} from '@countersign/core';
import type { Denial, Json, JsonObject, Result } from '@countersign/core';
import { renderNames, stringsIn, valueAt, withValueAt, type Piece } from '@countersign/expressions';
import { evaluating } from './denials.ts';

/** Dots and accents can make a spelling longer than its target, but not by this much. */
const MAX_SPELLING_LENGTH = 8 * MAX_TARGET_LENGTH;
const PATH_PREFIX = 'file/';
/** Stands for an expression's text. No target holds a control character. */
const GAP = '\0';

/** One name as its template gave it, before it is made canonical. */
export type Spelling = readonly Piece[];

export const textOf = (spelling: Spelling): string => spelling.map(({ text }) => text).join('');

export function spellingsOf(action: Action, situation: Situation): Result<Spelling[], Denial> {
  const variables = variablesFor(action, situation);
  return evaluating('target', () => [action.target].flat().flatMap((text) => renderNames(text, variables)));
}

/** The folders that the configuration spells out at the start of a name. */
function stemOf([first]: Spelling): string {
  const stem = first && !first.expression ? first.text.replace(/[^/]*$/, '') : '';
  return stem === '' ? '' : `${canonicalTarget(stem)}/`.replace(/^\.\/|(?<=^\/)\//, '');
}

export function targetOf(spelling: Spelling): Result<string, Denial> {
  const text = textOf(spelling);
  if (text.length > MAX_SPELLING_LENGTH)
    return fail({
      code: 'out_of_scope',
      message: `The target is longer than ${MAX_TARGET_LENGTH} characters.`,
    });
  const [target, stem] = [canonicalTarget(text), stemOf(spelling)];
  // An argument may wander below the part that the configuration spells out, but not above it.
  const fault = `${target}/`.startsWith(stem) ? reasonToRefuseTarget(target) : `must stay under ${stem}`;
  return fault ? fail({ code: 'out_of_scope', message: `The target ${fault}.` }) : ok(target);
}

/** Which of an action's names are paths, in which dots mean what they do on a disk. */
interface Paths {
  readonly isPath: (spelling: Spelling) => boolean;
  /** To programs such as `rsync` and `mv`, `dir/` is not `dir`. */
  readonly keepsFinalSlash: boolean;
}

export function pathsOf({ document }: Configuration, action: Action): Paths {
  const pathUseOn = (connection = action.connection) => connectorTypeNamed(document, connection)?.paths;
  const steps = [action, ...Object.values(action.observe)];
  const usesDisk = steps.some(({ connection }) => pathUseOn(connection) !== undefined);
  return {
    isPath: (spelling) => usesDisk || textOf(spelling).startsWith(PATH_PREFIX),
    keepsFinalSlash: pathUseOn()?.keepsFinalSlash ?? false,
  };
}

/** The templates with which an action's `apply` and observations name files. */
export function pathTemplatesOf({ document }: Configuration, action: Action): string[] {
  const templatesIn = (step: object, connection = action.connection) =>
    (connectorTypeNamed(document, connection)?.paths?.keys ?? []).flatMap((key) =>
      stringsIn((step as JsonObject)[key]),
    );
  const observed = Object.values(action.observe).flatMap((step) => templatesIn(step, step.connection));
  return [...templatesIn(action.apply ?? {}), ...observed];
}

/** Resolves the dots in each argument that a path is made of. Gives `args` itself if there are none. */
export function withResolvedPaths(
  action: Action,
  args: JsonObject,
  spellings: readonly Spelling[],
  { isPath, keepsFinalSlash }: Paths,
): JsonObject {
  const names = spellings.filter(isPath).map((spelling) => foldCase(textOf(spelling)));
  if (names.length === 0) return args;
  const known = new Map<string, string>();
  function resolved(value: Json): Json {
    if (typeof value !== 'string' || value === '' || value.includes('://')) return value;
    if (!known.has(value)) known.set(value, resolvedIfNamed(value));
    return known.get(value) as string;
  }
  function resolvedIfNamed(value: string): string {
    const path = resolveDots(value);
    if (path === value) return value;
    const folded = foldCase(value);
    if (!names.some((name) => name.includes(folded))) return value;
    return keepsFinalSlash && value.endsWith('/') ? `${path}/` : path;
  }
  return namingPathsOf(action).reduce((partial, path) => {
    const value = valueAt(partial, path) ?? null;
    const before = isJsonArray(value) ? value : [value];
    const after = before.map(resolved);
    if (after.every((item, at) => item === before[at])) return partial;
    return withValueAt(partial, path, isJsonArray(value) ? after : (after[0] as Json));
  }, args);
}

/** Removes from a value the slashes and dots that a target's name can lose without changing its meaning. */
function essenceOf(value: string, isPath: boolean, { keepsFinalSlash }: Paths): string {
  const text = value.replaceAll('://', ':/');
  if (!isPath) return text;
  const inside = text.replace(/^file\/\.$/, 'file').replace(/^file\/\//, PATH_PREFIX);
  return keepsFinalSlash ? inside.replace(/(?<=.)\/$/, '') : inside;
}

/** The name that would result if only the configuration's own text were made canonical. */
function nameAsSent(spelling: Spelling, paths: Paths): string {
  const isPath = paths.isPath(spelling);
  const values: string[] = [];
  const outline = spelling.map(({ text, expression }, at) => {
    if (!expression) return text;
    const value = essenceOf(text, isPath, paths);
    // A path may be the top folder, or start at the root.
    const kept = isPath ? (/^\.?\/?$|^\//.exec(value)?.[0] ?? '') : '';
    if (kept === value && (isPath || at === spelling.length - 1)) return value;
    values.push(value.slice(kept.length));
    return kept + GAP;
  });
  return canonicalTarget(outline.join('')).replaceAll(GAP, () => values.shift() ?? '');
}

/**
 * Denies a name that is not in its canonical form. To a store with flat keys `a/../b` is not `b`, so such a name
 * would be judged as one thing and sent as another.
 */
export function denialOfOddSpelling(spelling: Spelling, paths: Paths): Denial | undefined {
  const sent = textOf(spelling);
  const target = canonicalTarget(sent);
  if (target === sent || target === nameAsSent(spelling, paths)) return undefined;
  const stem = stemOf(spelling);
  const usual = target.slice(stem.length);
  const right = JSON.stringify(sent.includes('://') ? usual.replace(':/', '://') : usual);
  const rule =
    sent === sent.normalize('NFC')
      ? 'A name has no "." or ".." between slashes, and no slash that is doubled or at either end.'
      : "A name must be in Unicode's composed form (NFC), with each letter and its accent as one character.";
  return {
    code: 'invalid_arguments',
    message: `The target is not spelt in its one way. ${rule} If you mean ${right}, write that.`,
  };
}
