// Ajv takes `contains` to cover every item, and counts what a failed `if` or alternative looked at. Both let
// values past `unevaluatedItems` and `unevaluatedProperties`, so these two keywords are worked out here.
import { isJsonArray, isJsonObject, type Json, type JsonObject } from '@countersign/core';
import type { ErrorObject } from 'ajv';
import type { Dialect } from './dialects.ts';
import { ALWAYS, type SchemaNode } from './schema-node.ts';
import { conditionalSchemas, itemSchemas, propertySchemas, type Matcher } from './subschemas.ts';
import type { OwnKeyword } from './validator.ts';

type Keyword = 'unevaluatedItems' | 'unevaluatedProperties';

/** The subschemas that describe this same value, and that it passes. */
function passed(node: SchemaNode, value: Json, matches: Matcher): SchemaNode[] {
  const tried = ['anyOf', 'oneOf', 'if'].flatMap((keyword) => node.children(keyword));
  return [
    ...ALWAYS.flatMap((keyword) => node.children(keyword)),
    ...tried.filter((child) => matches(child, value)),
    ...conditionalSchemas(node, value, matches),
  ].flatMap((child) => [child, ...passed(child, value, matches)]);
}

export function unevaluatedKeywords(root: SchemaNode, dialect: Dialect, matches: Matcher): OwnKeyword[] {
  function evaluates(node: SchemaNode, key: string | number, item: Json): boolean {
    if (typeof key === 'string') return propertySchemas(node, key).length > 0;
    const contains = dialect.name === '2020-12' ? node.child('contains') : undefined;
    return itemSchemas(node, key).length > 0 || (contains !== undefined && matches(contains, item));
  }

  function findUnevaluated(holder: SchemaNode, keyword: Keyword, value: Json): string | number | undefined {
    const inner = passed(holder, value, matches);
    if (inner.some((node) => node.child(keyword))) return undefined;
    const [nodes, rule] = [[holder, ...inner], holder.child(keyword) as SchemaNode];
    const entries = isJsonArray(value) ? [...value.entries()] : Object.entries(value as JsonObject);
    return entries.find(
      ([key, item]) => !nodes.some((node) => evaluates(node, key, item)) && !matches(rule, item),
    )?.[0];
  }

  const define = (keyword: Keyword, type: 'array' | 'object') => ({
    keyword,
    type,
    compile(rule: Json, parent: object) {
      const holder = root.all().find(({ schema }) => schema === parent) as SchemaNode;
      function validate(value: Json, context?: { instancePath: string }): boolean {
        const unevaluated = findUnevaluated(holder, keyword, value);
        const params = { unevaluated, mayFit: isJsonObject(rule) };
        validate.errors = [{ keyword, instancePath: context?.instancePath, params }];
        return unevaluated === undefined;
      }
      validate.errors = [] as Partial<ErrorObject>[];
      return validate;
    },
  });
  return [define('unevaluatedItems', 'array'), define('unevaluatedProperties', 'object')];
}
