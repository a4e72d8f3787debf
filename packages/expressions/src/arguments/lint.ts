// Finds the mistakes in a schema that a validator would pass over in silence.
import { isJsonArray, isJsonObject, type Json, type JsonObject } from '@countersign/core';
import { quote, SchemaError } from '../errors.ts';
import { suggest } from '../suggest.ts';
import { dialectWith, type Dialect } from './dialects.ts';
import { ruleOf } from './faults.ts';
import { formats, isKnownFormat } from './formats.ts';
import { ALWAYS, declaredNames, POSSIBLY, type SchemaNode } from './schema-node.ts';
import { metaSchemaErrors, schemaPattern, stepsOf } from './validator.ts';

/** Turns a JSON Pointer into a path whose positions in lists are numbers. */
function pathIn(root: Json, pointer: string): (string | number)[] {
  let value: Json | undefined = root;
  return stepsOf(pointer).map((step) => {
    const parent = value;
    if (isJsonArray(parent)) value = parent[Number(step)];
    else if (isJsonObject(parent)) value = parent[step];
    return isJsonArray(parent) ? Number(step) : step;
  });
}

export function checkAgainstMetaSchema(schema: JsonObject, dialect: Dialect): void {
  const [deepest] = metaSchemaErrors(schema, dialect).toSorted(
    (left, right) => right.instancePath.length - left.instancePath.length,
  );
  if (!deepest) return;
  const path = pathIn(schema, deepest.instancePath);
  const name = path.findLast((step) => typeof step === 'string') ?? 'schema';
  throw new SchemaError(`${quote(name)} ${ruleOf(deepest)}`, path);
}

function unknownKeyword(keyword: string, dialect: Dialect): string {
  if (/^\$(dynamic|recursive)(Ref|Anchor)$/.test(keyword)) return `${keyword} is not supported: use $ref`;
  const other = dialectWith(keyword);
  if (other)
    return `${quote(keyword)} belongs to JSON Schema ${other.name}, but this schema is ${dialect.name}`;
  return `unknown keyword ${quote(keyword)}${suggest(keyword, dialect.keywords)}`;
}

export function checkKeywords(node: SchemaNode, dialect: Dialect): void {
  const { keywords, path } = node;
  for (const keyword of Object.keys(keywords)) {
    if (keyword.startsWith('x-') || dialect.keywords.includes(keyword)) continue;
    throw new SchemaError(unknownKeyword(keyword, dialect), [...path, keyword]);
  }
  const { $id, format, pattern } = keywords;
  if (typeof $id === 'string' && !$id.startsWith('#')) {
    throw new SchemaError('only the root can have an $id of its own: use $defs and $ref', [...path, '$id']);
  }
  if (typeof format === 'string' && !isKnownFormat(format)) {
    const hint = suggest(format, Object.keys(formats));
    throw new SchemaError(`unknown format ${quote(format)}${hint}`, [...path, 'format']);
  }
  if (typeof pattern === 'string') schemaPattern(pattern, [...path, 'pattern']);
  for (const [name, child] of node.named('patternProperties')) schemaPattern(name, child.path);
  if (isJsonArray(keywords.enum) && keywords.enum.length === 0) {
    throw new SchemaError('"enum" must list at least one value', [...path, 'enum']);
  }
  // Ajv would skip its rules.
  const unchecked = node.child('properties', '__proto__');
  if (unchecked) throw new SchemaError('a property cannot be named "__proto__"', [...unchecked.path]);
}

export function checkRoot(root: SchemaNode): void {
  const names = declaredNames(root.through(POSSIBLY));
  for (const { keywords, path } of root.through(ALWAYS)) {
    if ([keywords.type ?? 'object'].flat().some((type) => type !== 'object')) {
      throw new SchemaError('arguments are an object, so "type" must be "object"', [...path, 'type']);
    }
    const required = (keywords.required ?? []) as readonly string[];
    for (const [index, name] of required.entries()) {
      if (names.includes(name)) continue;
      const message = `${quote(name)} is required, but is not under "properties"${suggest(name, names)}`;
      throw new SchemaError(message, [...path, 'required', index]);
    }
  }
}
