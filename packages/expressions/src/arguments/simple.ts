import { isJsonArray, isJsonObject, type Json } from '@countersign/core';

/** Ajv nests its code once for each property, and runs out of stack only far beyond this. */
const MAX_VALUES = 500;

/**
 * Whether Ajv is sure to compile a schema that has passed the lint. All that it can still refuse is a reference, an
 * anchor or an id, whose keywords begin with `$`, a `nullable` that no meta-schema has checked, and sheer size.
 */
export function isSimple(schema: Json): boolean {
  const values = [schema];
  for (const value of values) {
    const entries = isJsonArray(value) || isJsonObject(value) ? Object.entries(value) : [];
    if (values.length + entries.length > MAX_VALUES) return false;
    for (const [key, inner] of entries) {
      if (key.startsWith('$') || (key === 'nullable' && typeof inner !== 'boolean')) return false;
      values.push(inner);
    }
  }
  return true;
}
