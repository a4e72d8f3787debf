// Defaults and undeclared names are handled beside validation, by walking the arguments. Writing
// `additionalProperties: false` into the subschemas would change what allOf, oneOf, if and not mean.
import { isJsonArray, isJsonObject, isUuid, mapValues, weightOf } from '@countersign/core';
import type { Json, JsonObject } from '@countersign/core';
import { spend } from '../budget.ts';
import { ArgumentError, subjectAt, undeclared } from './faults.ts';
import { isUuidFormat } from './formats.ts';
import { refuseLookAlikes } from './look-alikes.ts';
import { declaredNames, type SchemaNode } from './schema-node.ts';
import { conditionalSchemas, itemSchemas, propertySchemas, type Matcher } from './subschemas.ts';

const MAX_DEPTH = 64;
const STEPS_PER_BRANCHING = 100;
const STEPS_PER_DEFAULT = 100;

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
  /** For each subschema that has any, the defaults of its properties. */
  readonly defaults: ReadonlyMap<SchemaNode, ReadonlyMap<string, Json>>;
  readonly matches: Matcher;
}

const isCollection = (value: Json): value is JsonObject | readonly Json[] =>
  typeof value === 'object' && value !== null;

const closesObject = ({ node, closes }: AppliedSchema) => closes && node.listsProperties;

const unconditional = (rule: AppliedSchema): AppliedSchema[] =>
  rule.node.always.map((node) => ({ node, closes: rule.closes, fills: rule.fills }));

/** An alternative that the value fails declares nothing, or its properties would pass unvalidated. */
function alternatives(
  schema: CompiledSchema,
  rule: AppliedSchema,
  keyword: string,
  value: Json,
): AppliedSchema[] {
  const matching = rule.node.children(keyword).filter((node) => schema.matches(node, value));
  const fills = rule.fills && matching.length === 1;
  const found: AppliedSchema[] = [];
  let anyIsFreeForm = false;
  for (const node of matching) {
    const branch = applying(schema, { node, closes: rule.closes, fills }, value);
    anyIsFreeForm ||= isJsonObject(value) && !branch.some(closesObject);
    found.push(...branch);
  }
  return anyIsFreeForm ? found.map((applied) => ({ ...applied, closes: false })) : found;
}

function applying(schema: CompiledSchema, start: AppliedSchema, value: Json): AppliedSchema[] {
  const found: AppliedSchema[] = [];
  for (const rule of unconditional(start)) {
    found.push(rule);
    if (!rule.node.branches) continue;
    spend(STEPS_PER_BRANCHING);
    found.push(...alternatives(schema, rule, 'anyOf', value), ...alternatives(schema, rule, 'oneOf', value));
    for (const node of conditionalSchemas(rule.node, value, schema.matches))
      found.push(...applying(schema, { ...rule, node, closes: false }, value));
  }
  return found;
}

const mayBranch = ({ node }: AppliedSchema) => node.always.some(({ branches }) => branches);

const areSimple = (rules: readonly AppliedSchema[]) =>
  rules.length === 1 && rules[0]?.node.isComposed === false;

/** Without repeats, which would double at each level of a recursive schema. */
function allApplying(
  schema: CompiledSchema,
  starts: readonly AppliedSchema[],
  value: Json,
): readonly AppliedSchema[] {
  if (areSimple(starts)) return starts;
  const [only] = starts;
  if (only && starts.length === 1 && !mayBranch(only)) return unconditional(only);
  const merged = new Map<SchemaNode, AppliedSchema>();
  for (const start of starts) {
    for (const rule of applying(schema, start, value)) {
      const { node, closes, fills } = merged.get(rule.node) ?? rule;
      merged.set(node, { node, closes: closes || rule.closes, fills: fills || rule.fills });
    }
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
export function checkRepresentable(value: Json, path: (string | number)[] = []): void {
  if (path.length > MAX_DEPTH)
    throw new ArgumentError(`${subjectAt(path)} is nested more than ${MAX_DEPTH} levels deep`);
  if (typeof value === 'string' && /\p{Surrogate}/u.test(value)) {
    throw new ArgumentError(`${subjectAt(path)} must be well-formed Unicode`);
  }
  if (typeof value === 'number' && !Number.isFinite(value))
    throw new ArgumentError(`${subjectAt(path)} must be finite`);
  if (!isCollection(value)) return;
  for (const key of isJsonArray(value) ? value.keys() : Object.keys(value)) {
    checkRepresentable(key, path);
    // One path serves the whole walk, since a copy for each value would cost its depth.
    path.push(key);
    checkRepresentable((value as JsonObject)[key] as Json, path);
    path.pop();
  }
}

function addDefaults(
  schema: CompiledSchema,
  rules: readonly AppliedSchema[],
  object: JsonObject,
): JsonObject {
  const added = new Map<string, Json>();
  for (const { node, fills } of rules) {
    for (const [name, fallback] of (fills ? schema.defaults.get(node) : undefined) ?? []) {
      if (Object.hasOwn(object, name) || added.has(name)) continue;
      // A long list of empty objects grows by all their defaults.
      spend(STEPS_PER_DEFAULT + weightOf(fallback));
      added.set(name, isCollection(fallback) ? structuredClone(fallback) : fallback);
    }
  }
  return added.size === 0 ? object : Object.fromEntries([...Object.entries(object), ...added]);
}

/** Fills in defaults. Whatever needs none is shared with the value, and not copied. */
export function withDefaults(
  schema: CompiledSchema,
  value: Json,
  starts = rootRules(schema),
  depth = 0,
): Json {
  if (!isCollection(value) || starts.length === 0 || schema.defaults.size === 0) return value;
  if (depth > MAX_DEPTH)
    throw new ArgumentError(`the schema's defaults nest more than ${MAX_DEPTH} levels deep`);
  if (isJsonArray(value)) {
    const rules = allApplying(schema, starts, value);
    const items = value.map((item, index) =>
      isCollection(item) ? withDefaults(schema, item, rulesForItem(rules, index), depth + 1) : item,
    );
    return items.every((item, index) => item === value[index]) ? value : items;
  }
  // Conditions have to see the defaults that hold in every case.
  const base = starts.some(mayBranch) ? addDefaults(schema, starts.flatMap(unconditional), value) : value;
  const rules = allApplying(schema, starts, base);
  const filled = addDefaults(schema, rules, base);
  const changed = new Map<string, Json>();
  for (const name of Object.keys(filled)) {
    const item = filled[name] as Json;
    const complete = isCollection(item)
      ? withDefaults(schema, item, rulesForProperty(rules, name), depth + 1)
      : item;
    if (complete !== item) changed.set(name, complete);
  }
  return changed.size === 0 ? filled : mapValues(filled, (item, name) => changed.get(name) ?? item);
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
  return mapValues(value, (item, name) => withLowerCaseUuids(schema, item, rulesForProperty(rules, name)));
}

/** Refuses undeclared names, and those that pass for another. Notes each object's known names in `known`. */
export function refuseUndeclared(
  schema: CompiledSchema,
  value: Json,
  known: Map<object, readonly string[]>,
  starts = rootRules(schema),
  path: (string | number)[] = [],
): void {
  if (!isCollection(value) || starts.length === 0) return;
  const rules = allApplying(schema, starts, value);
  function refuseIn(item: Json, key: string | number, itemRules: AppliedSchema[]): void {
    path.push(key);
    refuseUndeclared(schema, item, known, itemRules, path);
    path.pop();
  }
  if (isJsonArray(value)) {
    value.forEach((item, index) => {
      if (isCollection(item)) refuseIn(item, index, rulesForItem(rules, index));
    });
    return;
  }
  const isClosed = path.length === 0 || rules.some(closesObject);
  const given = Object.keys(value);
  for (const name of given) {
    const item = value[name] as Json;
    if (!isClosed && !isCollection(item)) continue;
    const itemRules = rulesForProperty(rules, name);
    if (isClosed && itemRules.length === 0) {
      throw new ArgumentError(undeclared(path, name, declaredNames(rules.map(({ node }) => node))));
    }
    if (!isCollection(item)) continue;
    // If only a `then` declares this name, that declaration is the complete one.
    const standsAlone = isClosed && !itemRules.some(({ closes }) => closes);
    refuseIn(item, name, standsAlone ? itemRules.map((rule) => ({ ...rule, closes: true })) : itemRules);
  }
  if (given.length === 0) return;
  const [first, second] = starts;
  const names =
    first && !second ? first.node.mentionedNames : starts.flatMap(({ node }) => node.mentionedNames);
  known.set(value, names);
  refuseLookAlikes(given, names, { path, amongThemselves: isClosed });
}
