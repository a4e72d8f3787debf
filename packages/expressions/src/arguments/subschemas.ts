// Which subschemas JSON Schema applies to a value and to its parts.
import { isJsonArray, isJsonObject, type Json } from '@countersign/core';
import type { Outline } from './outline.ts';
import { schemaPattern } from './validator.ts';

export type Matcher = (outline: Outline, value: Json) => boolean;

/** The `then`, `else` and dependent schemas that this value calls for. */
export function consequences(outline: Outline, value: Json, matches: Matcher): Outline[] {
  const condition = outline.child('if');
  const dependents = [...outline.named('dependentSchemas'), ...outline.named('dependencies')];
  return [
    ...(condition ? outline.children(matches(condition, value) ? 'then' : 'else') : []),
    ...dependents
      .filter(([name]) => isJsonObject(value) && Object.hasOwn(value, name))
      .map(([, child]) => child),
  ];
}

export function propertySchemas(outline: Outline, name: string): Outline[] {
  const found = outline
    .named('patternProperties')
    .filter(([pattern]) => schemaPattern(pattern).test(name))
    .map(([, child]) => child);
  const declared = outline.child('properties', name);
  if (declared) found.unshift(declared);
  return found.length > 0 ? found : outline.children('additionalProperties');
}

export function itemSchemas(outline: Outline, index: number): Outline[] {
  const found = isJsonArray(outline.keywords.items)
    ? (outline.child('items', index) ?? outline.child('additionalItems'))
    : (outline.child('prefixItems', index) ?? outline.child('items'));
  return found ? [found] : [];
}
