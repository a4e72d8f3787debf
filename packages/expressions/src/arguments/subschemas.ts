// Which subschemas JSON Schema applies to a value and to its parts.
import { isJsonArray, isJsonObject, type Json } from '@countersign/core';
import { oncePerBudget } from '../budget.ts';
import { matchesWithinBudget } from '../patterns.ts';
import type { SchemaNode } from './schema-node.ts';
import { schemaPattern } from './validator.ts';

export type Matcher = (node: SchemaNode, value: Json) => boolean;

/** The `then`, `else` and dependent schemas that this value calls for. */
export function conditionalSchemas(node: SchemaNode, value: Json, matches: Matcher): SchemaNode[] {
  const condition = node.child('if');
  const dependents = [...node.named('dependentSchemas'), ...node.named('dependencies')];
  return [
    ...(condition ? node.children(matches(condition, value) ? 'then' : 'else') : []),
    ...dependents
      .filter(([name]) => isJsonObject(value) && Object.hasOwn(value, name))
      .map(([, child]) => child),
  ];
}

const patternOf = (pattern: string) =>
  oncePerBudget(`schema pattern ${pattern}`, () => schemaPattern(pattern));

export function propertySchemas(node: SchemaNode, name: string): SchemaNode[] {
  const declared = node.child('properties', name);
  if (declared && node.keywords.patternProperties === undefined) return [declared];
  const found = node
    .named('patternProperties')
    .filter(([pattern]) => matchesWithinBudget(patternOf(pattern), name))
    .map(([, child]) => child);
  if (declared) found.unshift(declared);
  return found.length > 0 ? found : node.children('additionalProperties');
}

export function itemSchemas(node: SchemaNode, index: number): SchemaNode[] {
  const found = isJsonArray(node.keywords.items)
    ? (node.child('items', index) ?? node.child('additionalItems'))
    : (node.child('prefixItems', index) ?? node.child('items'));
  return found ? [found] : [];
}
