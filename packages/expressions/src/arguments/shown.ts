import { isJsonObject, type Json, type JsonObject } from '@countersign/core';
import { allowsOtherNames, POSSIBLY, type Outline } from './outline.ts';

/**
 * Tells a model that undeclared names are refused, wherever `additionalProperties: false` says just that.
 * Where several subschemas describe one value it would say more, so those stay as they were written.
 */
export function shownSchema(outline: Outline): JsonObject {
  const { keywords } = outline;
  const others = outline.through(POSSIBLY).slice(1);
  const isShared = others.some(
    (other) =>
      allowsOtherNames(other) || ['properties', 'items', 'prefixItems'].some((key) => key in other.keywords),
  );
  if (isShared || keywords.patternProperties !== undefined) return keywords;

  const show = (child: Outline) => (typeof child.schema === 'boolean' ? child.schema : shownSchema(child));
  const shown: Record<string, Json> = { ...keywords };
  const items = outline.child('items');
  if (items && isJsonObject(keywords.items)) shown.items = show(items);
  if (keywords.properties !== undefined || outline.path.length === 0) {
    shown.properties = Object.fromEntries(
      outline.named('properties').map(([name, child]) => [name, show(child)]),
    );
    if (!allowsOtherNames(outline)) shown.additionalProperties = false;
  }
  return shown;
}
