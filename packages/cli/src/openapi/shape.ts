import { isJsonObject, type Json, type JsonObject } from '@countersign/core';
import { listOf, objectOf, type ApiDocument } from './document.ts';

/** One level of a schema, with its `$ref` followed and its `allOf` merged. */
export interface Shape {
  readonly keywords: JsonObject;
  readonly properties: ReadonlyMap<string, Json>;
  readonly required: readonly string[];
  /** The branches of each `oneOf` and `anyOf`. */
  readonly choices: readonly (readonly Json[])[];
  /** The schemas of the document that were merged into it. */
  readonly sources: ReadonlySet<JsonObject>;
}

const shapes = new WeakMap<JsonObject, Shape>();

function merge(document: ApiDocument, schema: JsonObject): Shape {
  const keywords = new Map<string, Json>();
  const properties = new Map<string, Json>();
  const required = new Set<string>();
  const choices: (readonly Json[])[] = [];
  const sources = new Set<JsonObject>();
  function add(part: Json): void {
    if (!isJsonObject(part) || sources.has(part)) return;
    sources.add(part);
    const { $ref, allOf, oneOf, anyOf, properties: own, required: names, ...rest } = part;
    if (typeof $ref === 'string') add(document.lookUp($ref));
    for (const inherited of listOf(allOf)) add(inherited);
    for (const [keyword, value] of Object.entries(rest)) keywords.set(keyword, value);
    for (const [name, property] of Object.entries(objectOf(own))) {
      const earlier = properties.get(name);
      properties.set(name, earlier === undefined ? property : { allOf: [earlier, property] });
    }
    for (const name of listOf(names)) if (typeof name === 'string') required.add(name);
    choices.push(...[oneOf, anyOf].map(listOf).filter(({ length }) => length > 0));
  }
  add(schema);
  return { keywords: Object.fromEntries(keywords), properties, required: [...required], choices, sources };
}

export function shapeOf(document: ApiDocument, schema: Json | undefined): Shape {
  const object = objectOf(schema);
  if (!shapes.has(object)) shapes.set(object, merge(document, object));
  return shapes.get(object) as Shape;
}

/** The shape and those of its branches, at any depth. */
export function variantsOf(document: ApiDocument, schema: Json | undefined): Shape[] {
  const variants = new Set([shapeOf(document, schema)]);
  for (const { choices } of variants)
    for (const branch of choices.flat()) variants.add(shapeOf(document, branch));
  return [...variants];
}

/** The types that a shape states or implies. */
export function ownTypesOf({ keywords, properties }: Shape): string[] {
  const stated = [keywords.type].flat().filter((type) => typeof type === 'string');
  if (stated.length > 0) return stated;
  if (properties.size > 0 || keywords.additionalProperties) return ['object'];
  return keywords.items ? ['array'] : [];
}

export const typesOf = (document: ApiDocument, schema: Json | undefined): Set<string> =>
  new Set(variantsOf(document, schema).flatMap(ownTypesOf));

/** Every property that a value may have, in any branch. */
export const propertiesOf = (document: ApiDocument, schema: Json | undefined): Map<string, Json> =>
  new Map(
    variantsOf(document, schema)
      .toReversed()
      .flatMap(({ properties }) => [...properties]),
  );

export const isReadOnly = (document: ApiDocument, schema: Json | undefined): boolean =>
  shapeOf(document, schema).keywords.readOnly === true;
