import { fail, isJsonObject, ok, sameJson, type Json, type JsonObject, type Result } from '@countersign/core';
import type { ValidateFunction } from 'ajv';
import { SchemaError } from '../errors.ts';
import { dialectOf } from './dialects.ts';
import { ArgumentError, describeErrors, ruleOf, sentence } from './faults.ts';
import { isUuidFormat } from './formats.ts';
import { checkAgainstMetaSchema, checkKeywords, checkRoot } from './lint.ts';
import { refuseMisread, type Reading } from './look-alikes.ts';
import { allowsOtherNames, ALWAYS, declaredNames, POSSIBLY, SchemaNode } from './schema-node.ts';
import { shownSchema } from './shown.ts';
import { unevaluatedKeywords } from './unevaluated.ts';
import { createValidators } from './validator.ts';
import { checkRepresentable, refuseUndeclared, withDefaults, withLowerCaseUuids } from './walk.ts';
import type { CompiledSchema } from './walk.ts';

export interface ArgumentSchema {
  /** What a model is shown as the tool's input schema. */
  readonly schema: JsonObject;
  /** The declared top-level names, or undefined if the schema allows others. */
  readonly names: readonly string[] | undefined;
  /**
   * Gives a copy with defaults filled in and UUIDs in small letters, or fails with one sentence that says what to
   * correct. If a UUID was changed, `asSpelt` has it as it came. Checking the result again changes nothing.
   */
  check(args: Json, reading?: Reading): Result<Checked, string>;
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
  const root = new SchemaNode(body);
  checkAgainstMetaSchema(body, dialect);
  for (const node of root.all()) checkKeywords(node, dialect);
  root.link();
  checkRoot(root);

  // Without this, each level of a recursive schema would test all that is below it twice.
  let verdicts = new WeakMap<object, Map<SchemaNode, boolean>>();
  function matches(node: SchemaNode, value: Json): boolean {
    if (typeof node.schema === 'boolean') return node.schema;
    if (typeof value !== 'object' || value === null) return validatorOf(node)(value);
    const known = verdicts.get(value) ?? new Map<SchemaNode, boolean>();
    verdicts.set(value, known);
    const verdict = known.get(node) ?? validatorOf(node)(value);
    known.set(node, verdict);
    return verdict;
  }

  const validatorAt = createValidators(body, dialect, unevaluatedKeywords(root, dialect, matches));
  const validators = new Map<SchemaNode, ValidateFunction>();
  function validatorOf(node: SchemaNode): ValidateFunction {
    const validator = validators.get(node) ?? validatorAt(node.path);
    validators.set(node, validator);
    return validator;
  }
  const validate = validatorOf(root);
  const compiledSchema: CompiledSchema = { root, defaults: findDefaults(root, validatorOf), matches };
  const hasUuids = root.all().some(({ keywords }) => isUuidFormat(keywords.format));
  const hasBranches = root.all().some(({ isComposed }) => isComposed);

  /**
   * A default can select a branch that has more defaults. Fill them all now, or the executor's second check would
   * change the arguments.
   */
  function complete(input: Json, round = 1): JsonObject {
    const filled = withDefaults(compiledSchema, input) as JsonObject;
    if (!hasBranches || compiledSchema.defaults.size === 0 || sameJson(filled, input)) return filled;
    if (round === MAX_DEFAULT_ROUNDS)
      throw new ArgumentError("the schema's defaults keep calling for more defaults");
    return complete(filled, round + 1);
  }

  function normalise(input: Json, reading: Reading | undefined): Checked {
    if (!isJsonObject(input)) throw new ArgumentError('the arguments must be an object');
    checkRepresentable(input);
    verdicts = new WeakMap();
    const asSpelt = complete(input);
    const args = hasUuids ? complete(withLowerCaseUuids(compiledSchema, asSpelt)) : asSpelt;
    if (!validate(args)) throw new ArgumentError(describeErrors(validate.errors ?? []));
    const known = new Map<object, readonly string[]>();
    refuseUndeclared(compiledSchema, args, known);
    if (reading) refuseMisread(args, reading, (object) => known.get(object));
    return hasUuids && !sameJson(args, asSpelt) ? { args, asSpelt } : { args };
  }

  const topLevel = root.through(POSSIBLY);
  return {
    schema: { ...($schema === undefined ? {} : { $schema }), ...shownSchema(root), type: 'object' },
    names: topLevel.some(allowsOtherNames) ? undefined : declaredNames(topLevel),
    check(input, reading) {
      try {
        return ok(normalise(input, reading));
      } catch (error) {
        if (error instanceof ArgumentError) return fail(sentence(error.message));
        throw error;
      }
    },
  };
}

/** A default that breaks its own rules would fail every call that leaves the argument out. */
function findDefaults(
  root: SchemaNode,
  validatorOf: (node: SchemaNode) => ValidateFunction,
): Map<SchemaNode, Json> {
  const defaults = new Map<SchemaNode, Json>();
  for (const property of root.all().flatMap((node) => node.children('properties'))) {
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
