const MIN_STEPS = 400_000;
const STEPS_PER_CHARACTER = 10;
/** About half a second. */
const MAX_STEPS = 4_000_000;
/** Each place costs the page some markup, whatever its size. */
const MAX_PLACES = 5000;
const MAX_PARSED_LENGTH = 1_000_000;

/**
 * What one comparison may still spend. Work is counted and never timed, so the inbox and the command line show the
 * same. When anything runs out, more is shown as changed than was, and never less.
 */
export interface Effort {
  steps: number;
  /** Separate changes that may still be told apart. */
  places: number;
  /** Characters of text that may still be parsed as JSON. */
  parsedLength: number;
  isCoarse: boolean;
}

export const effortFor = (length: number): Effort => ({
  steps: Math.min(MAX_STEPS, MIN_STEPS + STEPS_PER_CHARACTER * length),
  places: MAX_PLACES,
  parsedLength: MAX_PARSED_LENGTH,
  isCoarse: false,
});

/** Takes the amount if it is there. If not, the caller must do something coarser, which is noted. */
export function spend(effort: Effort, what: 'steps' | 'places', amount = 1): boolean {
  const isThere = effort[what] >= amount;
  if (isThere) effort[what] -= amount;
  else effort.isCoarse = true;
  return isThere;
}
