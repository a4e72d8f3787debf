import { posix } from 'node:path';
import { NAME_FOLDS, usualSpelling } from './spelling.ts';

export * from './spelling.ts';

export const MAX_TARGET_LENGTH = 1024;

/** Resolves dots and extra slashes: `src/../ci//run/` is `ci/run`. */
export const resolveDots = (path: string): string => posix.normalize(path).replace(/(?<=.)\/$/, '');

/** Gives one name to each target, in Unicode's composed form. */
export const canonicalTarget = (name: string): string => resolveDots(name).normalize('NFC');

/** Says why a canonical name cannot be a target, or nothing if it can. */
export function reasonToRefuseTarget(target: string): string | undefined {
  if (target.length > MAX_TARGET_LENGTH) return `is longer than ${MAX_TARGET_LENGTH} characters`;
  if (/\p{Cc}/u.test(target)) return 'holds a control character';
  if (target === '..' || target.startsWith('../')) return 'climbs above its root';
  return undefined;
}

// To test whether one pattern covers another, the other's wildcards are replaced by these characters, which no target
// can hold.
const ANY_PATH = '\u0001';
const ANY_NAME = '\u0002';

/** `*` stops at a slash and `**` does not. Agents write patterns too, so this never backtracks. */
export function matchesExactly(pattern: string, target: string): boolean {
  if (!pattern.includes('*')) return pattern === target;
  let reached = [0];
  for (const token of pattern.match(/(?<=^|\/)\*\*\/|\*\*+|\*|[^*]+/g) ?? []) {
    if (!token.startsWith('*')) {
      reached = reached
        .filter((index) => target.startsWith(token, index))
        .map((index) => index + token.length);
      continue;
    }
    const starts = new Set(reached);
    reached = [];
    for (let index = 0, open = false; index <= target.length; index++) {
      open ||= starts.has(index);
      if (open && (token !== '**/' || starts.has(index) || target[index - 1] === '/')) reached.push(index);
      if (token === '*' && (target[index] === '/' || target[index] === ANY_PATH)) open = false;
    }
  }
  return reached.includes(target.length);
}

/**
 * Matches under any spelling, because a target may ignore case. This is for stops and searches. To grant access, use
 * `scopeCovers`.
 */
export const matchesPattern = (pattern: string, target: string): boolean =>
  matchesExactly(pattern, target) || NAME_FOLDS.some((fold) => matchesExactly(fold(pattern), fold(target)));

/**
 * Case counts here, since `order/ABC` and `order/abc` may belong to different people. Unicode form and the spelling
 * of a UUID do not.
 */
const grants = (pattern: string, target: string): boolean =>
  matchesExactly(pattern, target) || matchesExactly(usualSpelling(pattern), usualSpelling(target));

/** Lists of patterns: the agent's own, then one for each handoff. A target must match in every list. */
export type TargetScope = readonly (readonly string[])[];

export const scopeCovers = (scope: TargetScope, target: string): boolean =>
  scope.every((patterns) => patterns.some((pattern) => grants(pattern, target)));

export const scopeCoversPattern = (scope: TargetScope, pattern: string): boolean =>
  scopeCovers(scope, pattern.replace(/\*\*+/g, ANY_PATH).replaceAll('*', ANY_NAME));
