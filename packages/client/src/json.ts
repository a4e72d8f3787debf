export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** JSON with sorted names, so that equal values give equal text. */
export const stableJson = (value: unknown): string =>
  JSON.stringify(value, (name, item: unknown) => {
    // It would go out as null, and a person would approve something that the caller never said.
    if (typeof item === 'number' && !Number.isFinite(item))
      throw new TypeError(`${JSON.stringify(name)} is ${item}, which JSON cannot carry.`);
    return isObject(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item;
  });

const MAX_DEPTH = 64;

/** Refuses a value that would not come back from JSON as it went in. */
export function requirePlainJson(value: unknown, path: string, depth = 0): void {
  if (value === null || ['string', 'number', 'boolean', 'undefined'].includes(typeof value)) return;
  const prototype: unknown = Object.getPrototypeOf(value);
  if (!Array.isArray(value) && prototype !== null && Object.getPrototypeOf(prototype) !== null)
    throw new TypeError(`\`${path}\` is not plain JSON. Send it as a string, a list or a plain object.`);
  if (depth >= MAX_DEPTH)
    throw new TypeError(
      `\`${path.slice(0, 100)}\` contains itself, or is nested more than ${MAX_DEPTH} deep.`,
    );
  for (const [name, item] of Object.entries(value as object))
    requirePlainJson(item, `${path}.${name}`, depth + 1);
}
