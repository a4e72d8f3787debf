// OpenAPI's `nullable` only widens a `type`, and Ajv refuses it without one. People also write it beside `$ref` or `allOf`.
import type { Json } from '@countersign/core';
import type { SchemaNode } from './schema-node.ts';

/** The keywords, other than `type`, that null can fail. */
const MAY_REFUSE_NULL = ['$ref', 'allOf', 'anyOf', 'oneOf', 'enum', 'const', 'not', 'if', 'then', 'else'];

/**
 * Rewrites, in place, each `nullable` that Ajv would refuse into plain JSON Schema. True if there was one, and the
 * nodes are then out of date.
 */
export function spellOutNullable(root: SchemaNode): boolean {
  const unusable = root.all().filter(({ keywords: { nullable, type } }) => {
    if (typeof nullable !== 'boolean') return false;
    return type === undefined || (!nullable && [type].flat().includes('null'));
  });
  for (const node of unusable) {
    const keywords = node.keywords as Record<string, Json>;
    const moved = Object.entries(keywords).filter(([keyword]) => MAY_REFUSE_NULL.includes(keyword));
    // The arguments as a whole are never null.
    if (keywords.nullable && node !== root && moved.length > 0) {
      for (const [keyword] of moved) Reflect.deleteProperty(keywords, keyword);
      keywords.anyOf = [Object.fromEntries(moved), { type: 'null' }];
    }
    delete keywords.nullable;
  }
  return unusable.length > 0;
}
