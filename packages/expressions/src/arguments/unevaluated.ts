// Ajv takes `contains` to cover every item, and counts what a failed `if` or alternative looked at. Both let
// values past `unevaluatedItems` and `unevaluatedProperties`, so these two keywords are worked out here.
import { isJsonArray, isJsonObject, type Json, type JsonObject } from '@countersign/core';
import type { ErrorObject } from 'ajv';
import type { Dialect } from './dialects.ts';
import { ALWAYS, type Outline } from './outline.ts';
import { consequences, itemSchemas, propertySchemas, type Matcher } from './subschemas.ts';
import type { OwnKeyword } from './validator.ts';

type Keyword = 'unevaluatedItems' | 'unevaluatedProperties';

/** The subschemas that describe this same value, and that it passes. */
function passed(outline: Outline, value: Json, matches: Matcher): Outline[] {
  const tried = ['anyOf', 'oneOf', 'if'].flatMap((keyword) => outline.children(keyword));
  return [
    ...ALWAYS.flatMap((keyword) => outline.children(keyword)),
    ...tried.filter((child) => matches(child, value)),
    ...consequences(outline, value, matches),
  ].flatMap((child) => [child, ...passed(child, value, matches)]);
}

export function unevaluatedKeywords(root: Outline, dialect: Dialect, matches: Matcher): OwnKeyword[] {
  function evaluates(outline: Outline, key: string | number, item: Json): boolean {
    if (typeof key === 'string') return propertySchemas(outline, key).length > 0;
    const contains = dialect.name === '2020-12' ? outline.child('contains') : undefined;
    return itemSchemas(outline, key).length > 0 || (contains !== undefined && matches(contains, item));
  }

  function findStray(holder: Outline, keyword: Keyword, value: Json): string | number | undefined {
    const inner = passed(holder, value, matches);
    if (inner.some((outline) => outline.child(keyword))) return undefined;
    const [outlines, rule] = [[holder, ...inner], holder.child(keyword) as Outline];
    const entries = isJsonArray(value) ? [...value.entries()] : Object.entries(value as JsonObject);
    return entries.find(
      ([key, item]) => !outlines.some((outline) => evaluates(outline, key, item)) && !matches(rule, item),
    )?.[0];
  }

  const define = (keyword: Keyword, type: 'array' | 'object') => ({
    keyword,
    type,
    compile(rule: Json, parent: object) {
      const holder = root.all().find(({ schema }) => schema === parent) as Outline;
      function validate(value: Json, context?: { instancePath: string }): boolean {
        const stray = findStray(holder, keyword, value);
        const params = { stray, mayFit: isJsonObject(rule) };
        validate.errors = [{ keyword, instancePath: context?.instancePath, params }];
        return stray === undefined;
      }
      validate.errors = [] as Partial<ErrorObject>[];
      return validate;
    },
  });
  return [define('unevaluatedItems', 'array'), define('unevaluatedProperties', 'object')];
}
