import { fail, isJsonObject, ok, sameJson, type Json, type JsonObject, type Result } from '@countersign/core';
import type { ValidateFunction } from 'ajv';
import { OverBudgetError, spend, withinBudget } from '../budget.ts';
import { SchemaError } from '../errors.ts';
import { containsKeyword } from './contains.ts';
import { declaredArgumentsOf, type DeclaredArgument } from './declared.ts';
import { dialectOf, type Dialect } from './dialects.ts';
import { ArgumentError, describeErrors, ruleOf, sentence, undeclared } from './faults.ts';
import { withPlainRoot } from './flat.ts';
import { isUuidFormat } from './formats.ts';
import { checkAgainstMetaSchema, checkKeywords, checkRoot } from './lint.ts';
import { refuseMisread, type Reading } from './look-alikes.ts';
import { spellOutNullable } from './nullable.ts';
import { allowsOtherNames, declaredNames, POSSIBLY, SchemaNode } from './schema-node.ts';
import { shownSchema } from './shown.ts';
import { isSimple } from './simple.ts';
import { unevaluatedKeywords } from './unevaluated.ts';
import { chargeForEachUse, createValidators } from './validator.ts';
import { checkRepresentable, refuseUndeclared, withDefaults, withLowerCaseUuids } from './walk.ts';
import type { CompiledSchema } from './walk.ts';

export interface ArgumentSchema {
  /** What a model is shown as the tool's input schema. */
  readonly schema: JsonObject;
  /** As `schema`, but with any alternatives at the root left in, which model APIs refuse. */
  readonly exactSchema: JsonObject;
  /** The declared top-level names, or undefined if the schema allows others. */
  readonly names: readonly string[] | undefined;
  readonly declared: readonly DeclaredArgument[];
  /**
   * Gives the arguments with defaults filled in and UUIDs in small letters, or fails with one sentence that says what to
   * correct. If a UUID was changed, `asSpelt` has it as it came. Checking the result again changes nothing.
   */
  check(args: Json, reading?: Reading): Result<Checked, string>;
}

interface Checked {
  readonly args: JsonObject;
  readonly asSpelt?: JsonObject;
}

const MAX_DEFAULT_ROUNDS = 10;
const MAX_UNDECLARED_NAMES = 100;
const STEPS_PER_MATCH = 8;
const STEPS_PER_VERDICT = 30;

const TOO_COSTLY = 'the arguments are too large or too deeply nested to check against this schema';

function checkedRoot(body: JsonObject, dialect: Dialect): SchemaNode {
  const written = new SchemaNode(body);
  checkAgainstMetaSchema(body, dialect);
  for (const node of written.all()) checkKeywords(node, dialect);
  written.link();
  checkRoot(written);
  // Only now, so that the faults above point at what was written.
  if (!spellOutNullable(written)) return written;
  const root = new SchemaNode(body);
  root.link();
  return root;
}

export function compileArguments(schema: JsonObject): ArgumentSchema {
  if (!isJsonObject(schema)) throw new SchemaError('the schema must be an object');
  const { $schema, $id, ...body } = structuredClone(schema);
  const dialect = dialectOf($schema);
  const root = checkedRoot(body, dialect);
  for (const { keywords } of root.all()) chargeForEachUse(keywords);

  // Without this, each level of a recursive schema would test all that is below it twice.
  const verdicts = new Map<SchemaNode, Map<object, boolean>>();
  function matches(node: SchemaNode, value: Json): boolean {
    spend(STEPS_PER_MATCH);
    if (typeof node.schema === 'boolean') return node.schema;
    if (typeof value !== 'object' || value === null) return validatorOf(node)(value);
    const known = verdicts.get(node) ?? new Map<object, boolean>();
    verdicts.set(node, known);
    if (!known.has(value)) {
      spend(STEPS_PER_VERDICT);
      known.set(value, validatorOf(node)(value));
    }
    return known.get(value) === true;
  }

  const ownKeywords = [containsKeyword(root, matches), ...unevaluatedKeywords(root, dialect, matches)];
  const canWait = isSimple(body);
  const validatorAt = createValidators(body, dialect, ownKeywords, canWait);
  const validators = new Map<SchemaNode, ValidateFunction>();
  function validatorOf(node: SchemaNode): ValidateFunction {
    const validator = validators.get(node) ?? validatorAt(node);
    validators.set(node, validator);
    return validator;
  }
  // Most of an imported file's actions are never called, and compiling is half the cost of loading them.
  if (!canWait) validatorOf(root);
  const compiledSchema: CompiledSchema = { root, defaults: findDefaults(root, validatorOf), matches };
  const hasUuids = root.all().some(({ keywords }) => isUuidFormat(keywords.format));
  const hasBranches = root.all().some(({ isComposed }) => isComposed);

  /**
   * A default can select a branch that has more defaults. Fill them all now, or the executor's second check would
   * change the arguments.
   */
  function complete(input: Json, round = 1): JsonObject {
    const filled = withDefaults(compiledSchema, input) as JsonObject;
    if (!hasBranches || filled === input) return filled;
    if (round === MAX_DEFAULT_ROUNDS)
      throw new ArgumentError("the schema's defaults keep calling for more defaults");
    return complete(filled, round + 1);
  }

  const topLevel = root.through(POSSIBLY);
  const names = topLevel.some(allowsOtherNames) ? undefined : declaredNames(topLevel);

  let declared: DeclaredArgument[] | undefined;

  /** With so many names, some are sure to be undeclared, and the arguments need not be read any further. */
  function refuseFloodOfNames(input: JsonObject): void {
    if (!names) return;
    const given = Object.keys(input);
    if (given.length <= names.length + MAX_UNDECLARED_NAMES) return;
    throw new ArgumentError(undeclared([], given.find((name) => !names.includes(name)) as string, names));
  }

  function normalise(input: Json, reading: Reading | undefined): Checked {
    if (!isJsonObject(input)) throw new ArgumentError('the arguments must be an object');
    refuseFloodOfNames(input);
    checkRepresentable(input);
    const asSpelt = complete(input);
    const args = hasUuids ? complete(withLowerCaseUuids(compiledSchema, asSpelt)) : asSpelt;
    const validate = validatorOf(root);
    if (!validate(args)) throw new ArgumentError(describeErrors(validate.errors ?? []));
    const known = new Map<object, readonly string[]>();
    refuseUndeclared(compiledSchema, args, known);
    if (reading) refuseMisread(args, reading, (object) => known.get(object));
    return hasUuids && !sameJson(args, asSpelt) ? { args, asSpelt } : { args };
  }

  const exactSchema = { ...($schema === undefined ? {} : { $schema }), ...shownSchema(root), type: 'object' };
  return {
    schema: withPlainRoot(exactSchema, root),
    exactSchema,
    names,
    get declared() {
      return (declared ??= declaredArgumentsOf(root));
    },
    check(input, reading) {
      try {
        return ok(withinBudget(() => normalise(input, reading)));
      } catch (error) {
        if (error instanceof ArgumentError) return fail(sentence(error.message));
        if (error instanceof OverBudgetError) return fail(sentence(TOO_COSTLY));
        throw error;
      } finally {
        verdicts.clear();
        // An error holds the value that it is about.
        for (const validator of validators.values()) validator.errors = null;
      }
    },
  };
}

/** A default that breaks its own rules would fail every call that leaves the argument out. */
function findDefaults(
  root: SchemaNode,
  validatorOf: (node: SchemaNode) => ValidateFunction,
): CompiledSchema['defaults'] {
  const defaults = new Map<SchemaNode, Map<string, Json>>();
  for (const node of root.all()) {
    for (const [name, property] of node.named('properties')) {
      const holder = property.always.find(({ keywords }) => keywords.default !== undefined);
      if (!holder) continue;
      const value = holder.keywords.default as Json;
      const validate = validatorOf(property);
      const error = validate(value) ? undefined : validate.errors?.[0];
      // What a default object lacks may come from the defaults of its properties.
      if (!error || error.keyword === 'required')
        defaults.set(node, (defaults.get(node) ?? new Map<string, Json>()).set(name, value));
      // Generators write `default: null` for "no default", whatever the type.
      else if (value !== null)
        throw new SchemaError(`the default ${ruleOf(error)}`, [...holder.path, 'default']);
    }
  }
  return defaults;
}
