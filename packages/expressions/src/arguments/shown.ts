import { isJsonObject, type Json, type JsonObject } from '@countersign/core';
import { allowsOtherNames, POSSIBLY, type SchemaNode } from './schema-node.ts';

/**
 * The schema as a model is shown it: `additionalProperties: false` is added where undeclared names are refused.
 * Where several subschemas describe one value, that keyword would also forbid the names that the others declare,
 * so those subschemas are left as written.
 */
export function shownSchema(node: SchemaNode): JsonObject {
  const { keywords } = node;
  const others = node.through(POSSIBLY).slice(1);
  const isShared = others.some(
    (other) =>
      allowsOtherNames(other) || ['properties', 'items', 'prefixItems'].some((key) => key in other.keywords),
  );
  if (isShared || keywords.patternProperties !== undefined) return keywords;

  const show = (child: SchemaNode) => (typeof child.schema === 'boolean' ? child.schema : shownSchema(child));
  const shown: Record<string, Json> = { ...keywords };
  const items = node.child('items');
  if (items && isJsonObject(keywords.items)) shown.items = show(items);
  if (node.listsProperties || node.path.length === 0) {
    shown.properties = Object.fromEntries(
      node.named('properties').map(([name, child]) => [name, show(child)]),
    );
    if (!allowsOtherNames(node)) shown.additionalProperties = false;
  }
  return shown;
}
