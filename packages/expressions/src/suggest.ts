import { closest, distance } from 'fastest-levenshtein';

const MAX_NAME_CHARS = 100;

/** Gives ` (did you mean "x"?)` if a known name is close to this one, and otherwise nothing. */
export function suggest(name: string, known: readonly string[]): string {
  if (known.length === 0 || name.length > MAX_NAME_CHARS) return '';
  const nearest = closest(name, known);
  return distance(name, nearest) <= Math.max(2, name.length / 3) ? ` (did you mean "${nearest}"?)` : '';
}
