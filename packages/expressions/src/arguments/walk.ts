// Defaults and undeclared names are handled beside validation, by walking the arguments. Writing
// `additionalProperties: false` into the subschemas would change what allOf, oneOf, if and not mean.
import { isJsonArray, isJsonObject, isUuid, type Json, type JsonObject } from '@countersign/core';
import { ArgumentError, subjectAt, undeclared } from './faults.ts';
import { isUuidFormat } from './formats.ts';
import { refuseLookAlikes } from './look-alikes.ts';
import { ALWAYS, declaredNames, type SchemaNode } from './schema-node.ts';
import { conditionalSchemas, itemSchemas, propertySchemas, type Matcher } from './subschemas.ts';
import type { Path } from './validator.ts';

const MAX_DEPTH = 64;

/** A subschema that applies to a value. */
interface AppliedSchema {
  readonly node: SchemaNode;
  /**
   * Whether its `properties` list all that the object may hold. False under `then` and `else`, which only add
   * constraints.
   */
  readonly closes: boolean;
  /**
   * Whether its defaults are filled in. False when several alternatives match, since it is unclear which was
   * meant.
   */
  readonly fills: boolean;
}

export interface CompiledSchema {
  readonly root: SchemaNode;
  readonly defaults: ReadonlyMap<SchemaNode, Json>;
  readonly matches: Matcher;
}

const closesObject = ({ node, closes }: AppliedSchema) => closes && node.keywords.properties !== undefined;

const unconditional = (rule: AppliedSchema): AppliedSchema[] =>
  rule.node.through(ALWAYS).map((node) => ({ ...rule, node }));

/** An alternative that the value fails declares nothing, or its properties would pass unvalidated. */
function alternatives(
  schema: CompiledSchema,
  rule: AppliedSchema,
  keyword: string,
  value: Json,
): AppliedSchema[] {
  const matching = rule.node.children(keyword).filter((node) => schema.matches(node, value));
  const fills = rule.fills && matching.length === 1;
  const branches = matching.map((node) => applying(schema, { ...rule, node, fills }, value));
  const anyIsFreeForm = isJsonObject(value) && branches.some((branch) => !branch.some(closesObject));
  return branches.flat().map((found) => (anyIsFreeForm ? { ...found, closes: false } : found));
}

function applying(schema: CompiledSchema, start: AppliedSchema, value: Json): AppliedSchema[] {
  return unconditional(start).flatMap((rule) => [
    rule,
    ...alternatives(schema, rule, 'anyOf', value),
    ...alternatives(schema, rule, 'oneOf', value),
    ...conditionalSchemas(rule.node, value, schema.matches).flatMap((node) =>
      applying(schema, { ...rule, node, closes: false }, value),
    ),
  ]);
}

const areSimple = (rules: readonly AppliedSchema[]) =>
  rules.length === 1 && rules[0]?.node.isComposed === false;

/** Without repeats, which would double at each level of a recursive schema. */
function allApplying(
  schema: CompiledSchema,
  starts: readonly AppliedSchema[],
  value: Json,
): readonly AppliedSchema[] {
  if (areSimple(starts)) return starts;
  const merged = new Map<SchemaNode, AppliedSchema>();
  for (const rule of starts.flatMap((start) => applying(schema, start, value))) {
    const { node, closes, fills } = merged.get(rule.node) ?? rule;
    merged.set(node, { node, closes: closes || rule.closes, fills: fills || rule.fills });
  }
  return [...merged.values()];
}

/** Runs for every value in the arguments, where `flatMap` took several times as long. */
function inside(
  rules: readonly AppliedSchema[],
  select: (node: SchemaNode) => (SchemaNode | undefined)[],
): AppliedSchema[] {
  const found: AppliedSchema[] = [];
  for (const { node: parent, closes, fills } of rules) {
    for (const node of select(parent)) {
      if (node && node.schema !== false) found.push({ node, closes, fills });
    }
  }
  return found;
}

function rulesForProperty(rules: readonly AppliedSchema[], name: string): AppliedSchema[] {
  const found = inside(rules, (node) => propertySchemas(node, name));
  return found.length > 0 ? found : inside(rules, (node) => [node.child('unevaluatedProperties')]);
}

function rulesForItem(rules: readonly AppliedSchema[], index: number): AppliedSchema[] {
  const found = inside(rules, (node) => itemSchemas(node, index));
  return found.length > 0 ? found : inside(rules, (node) => [node.child('unevaluatedItems')]);
}

const rootRules = ({ root }: CompiledSchema): AppliedSchema[] => [{ node: root, closes: true, fills: true }];

/** Refuses what could not be validated or digested. */
export function checkRepresentable(value: Json, path: Path = []): void {
  if (path.length > MAX_DEPTH)
    throw new ArgumentError(`${subjectAt(path)} is nested more than ${MAX_DEPTH} levels deep`);
  if (typeof value === 'string' && /\p{Surrogate}/u.test(value)) {
    throw new ArgumentError(`${subjectAt(path)} must be well-formed Unicode`);
  }
  if (typeof value === 'number' && !Number.isFinite(value))
    throw new ArgumentError(`${subjectAt(path)} must be finite`);
  if (typeof value !== 'object' || value === null) return;
  for (const [name, item] of Object.entries(value)) {
    checkRepresentable(name, path);
    checkRepresentable(item, [...path, name]);
  }
}

function addDefaults(
  schema: CompiledSchema,
  rules: readonly AppliedSchema[],
  object: JsonObject,
): JsonObject {
  let filled = object;
  for (const { node } of rules.filter(({ fills }) => fills)) {
    for (const [name, child] of node.named('properties')) {
      const fallback = schema.defaults.get(child);
      if (fallback !== undefined && !Object.hasOwn(filled, name)) filled = { ...filled, [name]: fallback };
    }
  }
  return filled;
}

/** Copies a value, filling in defaults. */
export function withDefaults(
  schema: CompiledSchema,
  value: Json,
  starts = rootRules(schema),
  depth = 0,
): Json {
  if (typeof value !== 'object' || value === null) return value;
  if (starts.length === 0) return structuredClone(value);
  if (depth > MAX_DEPTH)
    throw new ArgumentError(`the schema's defaults nest more than ${MAX_DEPTH} levels deep`);
  if (isJsonArray(value)) {
    const rules = allApplying(schema, starts, value);
    return value.map((item, index) => withDefaults(schema, item, rulesForItem(rules, index), depth + 1));
  }
  // Conditions have to see the defaults that hold in every case.
  const base = areSimple(starts) ? value : addDefaults(schema, starts.flatMap(unconditional), value);
  const rules = allApplying(schema, starts, base);
  return Object.fromEntries(
    Object.entries(addDefaults(schema, rules, base)).map(([name, item]) => [
      name,
      typeof item === 'object' ? withDefaults(schema, item, rulesForProperty(rules, name), depth + 1) : item,
    ]),
  );
}

/** Copies a value, with each `format: uuid` string in small letters. */
export function withLowerCaseUuids(schema: CompiledSchema, value: Json, starts = rootRules(schema)): Json {
  if (starts.length === 0 || value === null) return value;
  if (typeof value !== 'object' && !(typeof value === 'string' && isUuid(value))) return value;
  const rules = allApplying(schema, starts, value);
  if (typeof value === 'string') {
    const lowerCase = value.toLowerCase();
    // A schema that insists on capitals has chosen the one spelling itself.
    const isRespelt =
      rules.some(({ node }) => isUuidFormat(node.keywords.format)) &&
      starts.every(({ node }) => schema.matches(node, lowerCase));
    return isRespelt ? lowerCase : value;
  }
  if (isJsonArray(value))
    return value.map((item, index) => withLowerCaseUuids(schema, item, rulesForItem(rules, index)));
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [
      name,
      withLowerCaseUuids(schema, item, rulesForProperty(rules, name)),
    ]),
  );
}

/** Refuses undeclared names, and those that pass for another. Notes each object's known names in `known`. */
export function refuseUndeclared(
  schema: CompiledSchema,
  value: Json,
  known: Map<object, readonly string[]>,
  starts = rootRules(schema),
  path: Path = [],
): void {
  if (typeof value !== 'object' || value === null || starts.length === 0) return;
  const rules = allApplying(schema, starts, value);
  if (isJsonArray(value)) {
    value.forEach((item, index) =>
      refuseUndeclared(schema, item, known, rulesForItem(rules, index), [...path, index]),
    );
    return;
  }
  const isClosed = path.length === 0 || rules.some(closesObject);
  for (const [name, item] of Object.entries(value)) {
    const itemRules = rulesForProperty(rules, name);
    if (isClosed && itemRules.length === 0) {
      throw new ArgumentError(undeclared(path, name, declaredNames(rules.map(({ node }) => node))));
    }
    // If only a `then` declares this name, that declaration is the complete one.
    const standsAlone = isClosed && !itemRules.some(({ closes }) => closes);
    const declaring = standsAlone ? itemRules.map((rule) => ({ ...rule, closes: true })) : itemRules;
    refuseUndeclared(schema, item, known, declaring, [...path, name]);
  }
  const names = starts.flatMap(({ node }) => node.mentionedNames);
  known.set(value, names);
  refuseLookAlikes(Object.keys(value), names, { path, amongThemselves: isClosed });
}
