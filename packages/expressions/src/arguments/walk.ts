// Defaults and undeclared names are handled beside validation, by walking the arguments. Writing
// `additionalProperties: false` into the subschemas would change what allOf, oneOf, if and not mean.
import { isJsonArray, isJsonObject, isUuid, type Json, type JsonObject } from '@countersign/core';
import { Fault, subjectAt, undeclared } from './faults.ts';
import { isUuidFormat } from './formats.ts';
import { refuseLookAlikes } from './look-alikes.ts';
import { ALWAYS, declaredNames, type Outline } from './outline.ts';
import { consequences, itemSchemas, propertySchemas, type Matcher } from './subschemas.ts';
import type { Path } from './validator.ts';

const MAX_DEPTH = 64;

/** A subschema that applies to a value. */
interface Rule {
  readonly outline: Outline;
  /** False under `then` and its like, whose `properties` tighten an object without listing all it may hold. */
  readonly closes: boolean;
  /** False for one of several alternatives that all match, whose defaults may not have been meant. */
  readonly fills: boolean;
}

export interface Guide {
  readonly root: Outline;
  readonly defaults: ReadonlyMap<Outline, Json>;
  readonly matches: Matcher;
}

const closesObject = ({ outline, closes }: Rule) => closes && outline.keywords.properties !== undefined;

const unconditional = (rule: Rule): Rule[] =>
  rule.outline.through(ALWAYS).map((outline) => ({ ...rule, outline }));

/** An alternative that the value fails declares nothing, or its properties would pass unvalidated. */
function alternatives(guide: Guide, rule: Rule, keyword: string, value: Json): Rule[] {
  const matching = rule.outline.children(keyword).filter((outline) => guide.matches(outline, value));
  const fills = rule.fills && matching.length === 1;
  const branches = matching.map((outline) => applying(guide, { ...rule, outline, fills }, value));
  const anyIsFreeForm = isJsonObject(value) && branches.some((branch) => !branch.some(closesObject));
  return branches.flat().map((found) => (anyIsFreeForm ? { ...found, closes: false } : found));
}

function applying(guide: Guide, start: Rule, value: Json): Rule[] {
  return unconditional(start).flatMap((rule) => [
    rule,
    ...alternatives(guide, rule, 'anyOf', value),
    ...alternatives(guide, rule, 'oneOf', value),
    ...consequences(rule.outline, value, guide.matches).flatMap((outline) =>
      applying(guide, { ...rule, outline, closes: false }, value),
    ),
  ]);
}

const areSimple = (rules: readonly Rule[]) => rules.length === 1 && rules[0]?.outline.isComposed === false;

/** Without repeats, which would double at each level of a recursive schema. */
function allApplying(guide: Guide, starts: readonly Rule[], value: Json): readonly Rule[] {
  if (areSimple(starts)) return starts;
  const merged = new Map<Outline, Rule>();
  for (const rule of starts.flatMap((start) => applying(guide, start, value))) {
    const { outline, closes, fills } = merged.get(rule.outline) ?? rule;
    merged.set(outline, { outline, closes: closes || rule.closes, fills: fills || rule.fills });
  }
  return [...merged.values()];
}

/** Runs for every value in the arguments, where `flatMap` took several times as long. */
function inside(rules: readonly Rule[], select: (outline: Outline) => (Outline | undefined)[]): Rule[] {
  const found: Rule[] = [];
  for (const { outline: parent, closes, fills } of rules) {
    for (const outline of select(parent)) {
      if (outline && outline.schema !== false) found.push({ outline, closes, fills });
    }
  }
  return found;
}

function rulesForProperty(rules: readonly Rule[], name: string): Rule[] {
  const found = inside(rules, (outline) => propertySchemas(outline, name));
  return found.length > 0 ? found : inside(rules, (outline) => [outline.child('unevaluatedProperties')]);
}

function rulesForItem(rules: readonly Rule[], index: number): Rule[] {
  const found = inside(rules, (outline) => itemSchemas(outline, index));
  return found.length > 0 ? found : inside(rules, (outline) => [outline.child('unevaluatedItems')]);
}

const rootRules = ({ root }: Guide): Rule[] => [{ outline: root, closes: true, fills: true }];

/** Refuses what could not be validated or digested. */
export function checkRepresentable(value: Json, path: Path = []): void {
  if (path.length > MAX_DEPTH)
    throw new Fault(`${subjectAt(path)} is nested more than ${MAX_DEPTH} levels deep`);
  if (typeof value === 'string' && /\p{Surrogate}/u.test(value)) {
    throw new Fault(`${subjectAt(path)} must be well-formed Unicode`);
  }
  if (typeof value === 'number' && !Number.isFinite(value))
    throw new Fault(`${subjectAt(path)} must be finite`);
  if (typeof value !== 'object' || value === null) return;
  for (const [name, item] of Object.entries(value)) {
    checkRepresentable(name, path);
    checkRepresentable(item, [...path, name]);
  }
}

function addDefaults(guide: Guide, rules: readonly Rule[], object: JsonObject): JsonObject {
  let filled = object;
  for (const { outline } of rules.filter(({ fills }) => fills)) {
    for (const [name, child] of outline.named('properties')) {
      const fallback = guide.defaults.get(child);
      if (fallback !== undefined && !Object.hasOwn(filled, name)) filled = { ...filled, [name]: fallback };
    }
  }
  return filled;
}

/** Copies a value, filling in defaults. */
export function withDefaults(guide: Guide, value: Json, starts = rootRules(guide), depth = 0): Json {
  if (typeof value !== 'object' || value === null) return value;
  if (starts.length === 0) return structuredClone(value);
  if (depth > MAX_DEPTH) throw new Fault(`the schema's defaults nest more than ${MAX_DEPTH} levels deep`);
  if (isJsonArray(value)) {
    const rules = allApplying(guide, starts, value);
    return value.map((item, index) => withDefaults(guide, item, rulesForItem(rules, index), depth + 1));
  }
  // Conditions have to see the defaults that hold in every case.
  const base = areSimple(starts) ? value : addDefaults(guide, starts.flatMap(unconditional), value);
  const rules = allApplying(guide, starts, base);
  return Object.fromEntries(
    Object.entries(addDefaults(guide, rules, base)).map(([name, item]) => [
      name,
      typeof item === 'object' ? withDefaults(guide, item, rulesForProperty(rules, name), depth + 1) : item,
    ]),
  );
}

/** Copies a value, with each `format: uuid` string in small letters. */
export function withSmallUuids(guide: Guide, value: Json, starts = rootRules(guide)): Json {
  if (starts.length === 0 || value === null) return value;
  if (typeof value !== 'object' && !(typeof value === 'string' && isUuid(value))) return value;
  const rules = allApplying(guide, starts, value);
  if (typeof value === 'string') {
    const small = value.toLowerCase();
    // A schema that insists on capitals has chosen the one spelling itself.
    const isRespelt =
      rules.some(({ outline }) => isUuidFormat(outline.keywords.format)) &&
      starts.every(({ outline }) => guide.matches(outline, small));
    return isRespelt ? small : value;
  }
  if (isJsonArray(value))
    return value.map((item, index) => withSmallUuids(guide, item, rulesForItem(rules, index)));
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [
      name,
      withSmallUuids(guide, item, rulesForProperty(rules, name)),
    ]),
  );
}

/** Refuses undeclared names, and those that pass for another. Notes each object's known names in `known`. */
export function refuseUndeclared(
  guide: Guide,
  value: Json,
  known: Map<object, readonly string[]>,
  starts = rootRules(guide),
  path: Path = [],
): void {
  if (typeof value !== 'object' || value === null || starts.length === 0) return;
  const rules = allApplying(guide, starts, value);
  if (isJsonArray(value)) {
    value.forEach((item, index) =>
      refuseUndeclared(guide, item, known, rulesForItem(rules, index), [...path, index]),
    );
    return;
  }
  const isClosed = path.length === 0 || rules.some(closesObject);
  for (const [name, item] of Object.entries(value)) {
    const itemRules = rulesForProperty(rules, name);
    if (isClosed && itemRules.length === 0) {
      throw new Fault(undeclared(path, name, declaredNames(rules.map(({ outline }) => outline))));
    }
    // A name that only a `then` lets in has its whole declaration there.
    const standsAlone = isClosed && !itemRules.some(({ closes }) => closes);
    const declaring = standsAlone ? itemRules.map((rule) => ({ ...rule, closes: true })) : itemRules;
    refuseUndeclared(guide, item, known, declaring, [...path, name]);
  }
  const names = starts.flatMap(({ outline }) => outline.mentionedNames);
  known.set(value, names);
  refuseLookAlikes(Object.keys(value), names, { path, amongThemselves: isClosed });
}
