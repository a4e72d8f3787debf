/**
 * A weight is roughly in bytes of JSON, with this much more for each value. Bytes alone would mislead, since `{}`
 * takes some twenty times as much memory as its text.
 */
export const WEIGHT_OF_VALUE = 24;

/** The weight of plain data. It takes no longer for a long string than for a short one. */
export function weightOf(value: unknown): number {
  if (typeof value === 'string') return WEIGHT_OF_VALUE + value.length;
  let weight = WEIGHT_OF_VALUE;
  if (Array.isArray(value)) for (const item of value) weight += weightOf(item);
  else if (typeof value === 'object' && value !== null) {
    for (const key of Object.keys(value)) weight += key.length + weightOf(value[key as keyof object]);
  }
  return weight;
}
