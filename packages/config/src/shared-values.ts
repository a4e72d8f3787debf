import type { JsonObject } from '@countersign/core';
import { ExpressionError } from '@countersign/expressions';
import { expressionsAt, letSitesOf, sitesOf, type Site } from './expression-sites.ts';
import { lookUp } from './faults.ts';
import type { ActionDefinition } from './schema/action.ts';

/** An expression that does not compile names nothing. Its fault is reported when expressions are checked. */
function variablesAt(site: Site): string[] {
  try {
    return expressionsAt(site).flatMap(({ references }) => references.map(([variable = '']) => variable));
  } catch (error) {
    if (error instanceof ExpressionError) return [];
    throw error;
  }
}

/**
 * The definition with those values of the shared `let` that it uses, directly or through another. Its hash then covers
 * them, and a change to any other leaves its waiting proposals alone.
 */
export function withUsedValues(definition: ActionDefinition, shared: JsonObject): ActionDefinition {
  if (Object.keys(shared).length === 0) return definition;
  const values = { ...definition.let };
  const sites = sitesOf(definition);
  for (const site of sites) {
    for (const variable of variablesAt(site)) {
      const source = lookUp(shared, variable);
      if (source === undefined || Object.hasOwn(values, variable)) continue;
      values[variable] = source;
      sites.push(...letSitesOf(variable, source));
    }
  }
  return { ...definition, let: values };
}
