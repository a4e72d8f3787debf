import { isJsonObject, sameJson, type Json, type JsonObject } from '@countersign/core';
import type { ValidateFunction } from 'ajv';
import { SchemaError } from '../errors.ts';
import { dialectOf } from './dialects.ts';
import { describeErrors, Fault, ruleOf, sentence } from './faults.ts';
import { isUuidFormat } from './formats.ts';
import { checkAgainstMetaSchema, checkKeywords, checkRoot } from './lint.ts';
import { refuseMisread, type Reading } from './look-alikes.ts';
import { allowsOtherNames, ALWAYS, declaredNames, Outline, POSSIBLY } from './outline.ts';
import { shownSchema } from './shown.ts';
import { unevaluatedKeywords } from './unevaluated.ts';
import { createValidators } from './validator.ts';
import { checkRepresentable, refuseUndeclared, withDefaults, withSmallUuids, type Guide } from './walk.ts';

export interface ArgumentSchema {
  /** What a model is shown as the tool's input schema. */
  readonly schema: JsonObject;
  /** The declared top-level names, or undefined if the schema allows others. */
  readonly names: readonly string[] | undefined;
  /**
   * Gives a copy with defaults filled in and UUIDs in small letters, or one sentence that says what to correct.
   * If a UUID was changed, `asSpelt` has it as it came. Checking the result again changes nothing.
   */
  check(args: Json, reading?: Reading): Checked | { fault: string };
}

interface Checked {
  readonly args: JsonObject;
  readonly asSpelt?: JsonObject;
}

const MAX_DEFAULT_ROUNDS = 10;

export function compileArguments(schema: JsonObject): ArgumentSchema {
  if (!isJsonObject(schema)) throw new SchemaError('the schema must be an object');
  const { $schema, $id, ...body } = structuredClone(schema);
  const dialect = dialectOf($schema);
  const root = new Outline(body);
  checkAgainstMetaSchema(body, dialect);
  for (const outline of root.all()) checkKeywords(outline, dialect);
  root.link();
  checkRoot(root);

  // Without this, each level of a recursive schema would test all that is below it twice.
  let verdicts = new WeakMap<object, Map<Outline, boolean>>();
  function matches(outline: Outline, value: Json): boolean {
    if (typeof outline.schema === 'boolean') return outline.schema;
    if (typeof value !== 'object' || value === null) return validatorOf(outline)(value);
    const known = verdicts.get(value) ?? new Map<Outline, boolean>();
    verdicts.set(value, known);
    const verdict = known.get(outline) ?? validatorOf(outline)(value);
    known.set(outline, verdict);
    return verdict;
  }

  const validatorAt = createValidators(body, dialect, unevaluatedKeywords(root, dialect, matches));
  const validators = new Map<Outline, ValidateFunction>();
  function validatorOf(outline: Outline): ValidateFunction {
    const validator = validators.get(outline) ?? validatorAt(outline.path);
    validators.set(outline, validator);
    return validator;
  }
  const validate = validatorOf(root);
  const guide: Guide = { root, defaults: findDefaults(root, validatorOf), matches };
  const hasUuids = root.all().some(({ keywords }) => isUuidFormat(keywords.format));
  const hasBranches = root.all().some(({ isComposed }) => isComposed);

  /** A default may bring in a branch with more. The executor checks again, and must find none left to fill. */
  function complete(input: Json, round = 1): JsonObject {
    const filled = withDefaults(guide, input) as JsonObject;
    if (!hasBranches || guide.defaults.size === 0 || sameJson(filled, input)) return filled;
    if (round === MAX_DEFAULT_ROUNDS) throw new Fault("the schema's defaults keep calling for more defaults");
    return complete(filled, round + 1);
  }

  function normalise(input: Json, reading: Reading | undefined): Checked {
    if (!isJsonObject(input)) throw new Fault('the arguments must be an object');
    checkRepresentable(input);
    verdicts = new WeakMap();
    const asSpelt = complete(input);
    const args = hasUuids ? complete(withSmallUuids(guide, asSpelt)) : asSpelt;
    if (!validate(args)) throw new Fault(describeErrors(validate.errors ?? []));
    const known = new Map<object, readonly string[]>();
    refuseUndeclared(guide, args, known);
    if (reading) refuseMisread(args, reading, (object) => known.get(object));
    return hasUuids && !sameJson(args, asSpelt) ? { args, asSpelt } : { args };
  }

  const topLevel = root.through(POSSIBLY);
  return {
    schema: { ...($schema === undefined ? {} : { $schema }), ...shownSchema(root), type: 'object' },
    names: topLevel.some(allowsOtherNames) ? undefined : declaredNames(topLevel),
    check(input, reading) {
      try {
        return normalise(input, reading);
      } catch (error) {
        if (error instanceof Fault) return { fault: sentence(error.message) };
        throw error;
      }
    },
  };
}

/** A default that breaks its own rules would fail every call that leaves the argument out. */
function findDefaults(
  root: Outline,
  validatorOf: (outline: Outline) => ValidateFunction,
): Map<Outline, Json> {
  const defaults = new Map<Outline, Json>();
  for (const property of root.all().flatMap((outline) => outline.children('properties'))) {
    const holder = property.through(ALWAYS).find(({ keywords }) => keywords.default !== undefined);
    if (!holder) continue;
    const value = holder.keywords.default as Json;
    const validate = validatorOf(property);
    const error = validate(value) ? undefined : validate.errors?.[0];
    // What a default object lacks may come from the defaults of its properties.
    if (!error || error.keyword === 'required') defaults.set(property, value);
    // Generators write `default: null` for "no default", whatever the type.
    else if (value !== null)
      throw new SchemaError(`the default ${ruleOf(error)}`, [...holder.path, 'default']);
  }
  return defaults;
}
