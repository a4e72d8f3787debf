import type { ConfigFault } from '@countersign/connectors';
import { fail, ok, type Result } from '@countersign/core';
import { closest, distance } from 'fastest-levenshtein';
import type { z } from 'zod';

export type Fault = ConfigFault;
export type Path = Fault['path'];

const MAX_LISTED = 12;
/** A request may hold very many unknown keys, or a very long one, and each is compared with every known name. */
const MAX_UNKNOWN_KEYS = 100;
const MAX_COMPARED_CHARS = 200;

/** The fix for a name that matches nothing. */
export function suggest(wrong: string, known: readonly string[]): string {
  if (known.length === 0) return 'None is defined.';
  const nearest = wrong.length <= MAX_COMPARED_CHARS ? closest(wrong, known) : undefined;
  if (nearest !== undefined && distance(wrong, nearest) <= Math.max(2, wrong.length / 3))
    return `Did you mean "${nearest}"?`;
  return `Choose from: ${known.slice(0, MAX_LISTED).join(', ')}${known.length > MAX_LISTED ? ', …' : '.'}`;
}

export function faultIfUnknown(
  path: Path,
  kind: string,
  name: string | undefined,
  known: readonly string[],
): Fault[] {
  if (name === undefined || known.includes(name)) return [];
  return [{ path, message: `there is no ${kind} "${name}". ${suggest(name, known)}` }];
}

export const faultIf = (isWrong: unknown, path: Path, message: string): Fault[] =>
  isWrong ? [{ path, message }] : [];

export const prefixPaths = (path: Path, faults: readonly Fault[]): Fault[] =>
  faults.map((fault) => ({ ...fault, path: [...path, ...fault.path] }));

const TYPE_NAMES: Readonly<Record<string, string>> = {
  object: 'a map of keys',
  record: 'a map of keys',
  array: 'a list, such as [a, b]',
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
};

function describeIssue(issue: z.core.$ZodRawIssue, sharedKeys: readonly string[]): string | undefined {
  if (issue.code === 'unrecognized_keys') {
    const known = [...Object.keys((issue.inst as z.ZodObject).shape), ...sharedKeys];
    return issue.keys
      .slice(0, MAX_UNKNOWN_KEYS)
      .map((key) => `unknown key "${key.slice(0, MAX_COMPARED_CHARS)}". ${suggest(key, known)}`)
      .join('\n');
  }
  if (issue.input === undefined) return 'is missing. Add it.';
  if (issue.code === 'invalid_value') return `must be ${issue.values.map(String).join(' or ')}.`;
  if (issue.code === 'invalid_key') return `this name ${issue.issues[0]?.message ?? 'is not allowed'}.`;
  if (issue.code === 'invalid_union' && Array.isArray(issue.options))
    return `must be ${issue.options.join(' or ')}.`;
  if (issue.code === 'invalid_union')
    return 'has a form that is not allowed here. See docs/reference/configuration.md.';
  if (issue.code === 'too_small' && issue.origin === 'array')
    return issue.minimum === 1 ? 'must not be empty.' : `must have at least ${issue.minimum} items.`;
  if (issue.code === 'too_big' && issue.origin === 'array') return `may have at most ${issue.maximum} items.`;
  if (issue.code !== 'invalid_type') return undefined;
  const fix = issue.expected === 'string' && issue.input !== null ? ' Put it in quotes.' : '';
  return `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}.${fix}`;
}

/** Checks a value's shape, in words for whoever typed it. `sharedKeys` were taken out beforehand. */
export function parseShape<Output>(
  schema: z.ZodType<Output>,
  value: unknown,
  sharedKeys: readonly string[] = [],
): Result<Output, Fault[]> {
  // Passing options costs more than parsing a small request, and only a failure needs them.
  const plain = schema.safeParse(value);
  if (plain.success) return ok(plain.data);
  const parsed = schema.safeParse(value, { error: (issue) => describeIssue(issue, sharedKeys) });
  if (parsed.success) return ok(parsed.data);
  const mistyped = new Set(
    parsed.error.issues.flatMap(({ code, path }) => (code === 'invalid_type' ? path.join('.') : [])),
  );
  const faults = parsed.error.issues.flatMap((issue): Fault[] => {
    const path = issue.path as Path;
    // A list's bounds are also tried on text that was sent in its place.
    if ((issue.code === 'too_big' || issue.code === 'too_small') && mistyped.has(path.join('.'))) return [];
    if (issue.code !== 'unrecognized_keys') return [{ path, message: issue.message }];
    return issue.message
      .split('\n')
      .map((message, index) => ({ path: [...path, issue.keys[index] ?? ''], message }));
  });
  return fail(faults);
}

/** Looks up a name that a user gave, without finding inherited keys such as `constructor`. */
export const lookUp = <Value>(map: Readonly<Record<string, Value>>, name: string): Value | undefined =>
  Object.hasOwn(map, name) ? map[name] : undefined;
