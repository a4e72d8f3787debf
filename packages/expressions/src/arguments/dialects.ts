import type { Json } from '@countersign/core';
import { Ajv } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { SchemaError, shorten } from '../errors.ts';

export interface Dialect {
  readonly name: string;
  readonly Validator: typeof Ajv | typeof Ajv2019 | typeof Ajv2020;
  readonly keywords: readonly string[];
}

const words = (text: string) => text.trim().split(/\s+/);

const ANNOTATIONS = words(`
  $comment title description default examples example deprecated readOnly writeOnly contentEncoding
  contentMediaType contentSchema discriminator externalDocs enumNames enumDescriptions markdownDescription`);

const DRAFT_7 = words(`
  $schema $id $ref $defs definitions type nullable enum const format pattern minLength maxLength
  minimum maximum exclusiveMinimum exclusiveMaximum multipleOf items contains minItems maxItems uniqueItems
  properties required additionalProperties patternProperties propertyNames minProperties maxProperties
  dependencies allOf anyOf oneOf not if then else`).concat(ANNOTATIONS);

const SINCE_2019 = words(`
  $anchor dependentRequired dependentSchemas minContains maxContains unevaluatedItems unevaluatedProperties`);

const DEFAULT_DIALECT = 'json-schema.org/draft/2020-12/schema';

const dialects = new Map<string, Dialect>([
  [
    DEFAULT_DIALECT,
    { name: '2020-12', Validator: Ajv2020, keywords: [...DRAFT_7, ...SINCE_2019, 'prefixItems'] },
  ],
  [
    'json-schema.org/draft/2019-09/schema',
    { name: '2019-09', Validator: Ajv2019, keywords: [...DRAFT_7, ...SINCE_2019, 'additionalItems'] },
  ],
  [
    'json-schema.org/draft-07/schema',
    { name: 'draft-07', Validator: Ajv, keywords: [...DRAFT_7, 'additionalItems'] },
  ],
  // Draft 7 only added keywords to this one.
  [
    'json-schema.org/draft-06/schema',
    { name: 'draft-06', Validator: Ajv, keywords: [...DRAFT_7, 'additionalItems'] },
  ],
]);

export function dialectOf(uri: Json = DEFAULT_DIALECT): Dialect {
  const dialect = typeof uri === 'string' && dialects.get(uri.replace(/^https?:\/\/|#$/g, ''));
  if (dialect) return dialect;
  const supported = [...dialects.values()].map(({ name }) => name).join(', ');
  throw new SchemaError(`unsupported dialect ${shorten(JSON.stringify(uri))}: use one of ${supported}`, [
    '$schema',
  ]);
}

export const dialectWith = (keyword: string): Dialect | undefined =>
  [...dialects.values()].find(({ keywords }) => keywords.includes(keyword));
