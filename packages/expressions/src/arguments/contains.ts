// Ajv keeps an error for each item that `contains` passes over, and under a `$ref` copies them all for each new one.
import type { Json, JsonObject } from '@countersign/core';
import type { ErrorObject } from 'ajv';
import type { SchemaNode } from './schema-node.ts';
import type { Matcher } from './subschemas.ts';
import type { OwnKeyword } from './validator.ts';

export const containsKeyword = (root: SchemaNode, matches: Matcher): OwnKeyword => ({
  keyword: 'contains',
  type: 'array',
  before: 'uniqueItems',
  compile(_: Json, parent: JsonObject) {
    const wanted = root
      .all()
      .find(({ schema }) => schema === parent)
      ?.child('contains') as SchemaNode;
    const { minContains: least = 1, maxContains: most } = parent as Record<string, number | undefined>;
    const message = `must contain at least ${least}${most === undefined ? '' : ` and no more than ${most}`} valid item(s)`;
    function validate(items: readonly Json[]): boolean {
      let count = 0;
      for (const item of items) {
        if (most === undefined ? count >= least : count > most) break;
        if (matches(wanted, item)) count++;
      }
      validate.errors = [{ keyword: 'contains', message, params: {} }];
      return count >= least && count <= (most ?? Infinity);
    }
    validate.errors = [] as Partial<ErrorObject>[];
    return validate;
  },
});
