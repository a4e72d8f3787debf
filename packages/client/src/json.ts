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
