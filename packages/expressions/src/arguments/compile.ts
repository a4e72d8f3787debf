import { isJsonObject, type Json, type JsonObject } from '@countersign/core';
import type { ValidateFunction } from 'ajv';
import { SchemaError } from '../errors.ts';
import { dialectOf } from './dialects.ts';
import { describeErrors, Fault, ruleOf, sentence } from './faults.ts';
import { checkAgainstMetaSchema, checkKeywords, checkRoot } from './lint.ts';
import { allowsOtherNames, ALWAYS, declaredNames, Outline, POSSIBLY } from './outline.ts';
import { shownSchema } from './shown.ts';
import { createValidators } from './validator.ts';
import { checkRepresentable, refuseUndeclared, withDefaults, type Guide } from './walk.ts';

export interface ArgumentSchema {
  /** What a model is shown as the tool's input schema. */
  readonly schema: JsonObject;
  /** The declared top-level names, or undefined if the schema allows others. */
  readonly names: readonly string[] | undefined;
  /** Gives a copy with defaults filled in, or one sentence that says what to correct. */
  check(args: Json): { args: JsonObject } | { fault: string };
}

export function compileArguments(schema: JsonObject): ArgumentSchema {
  if (!isJsonObject(schema)) throw new SchemaError('the schema must be an object');
  const { $schema, $id, ...body } = structuredClone(schema);
  const dialect = dialectOf($schema);
  const root = new Outline(body);
  checkAgainstMetaSchema(body, dialect);
  for (const outline of root.all()) checkKeywords(outline, dialect);
  root.link();
  checkRoot(root);

  const validatorAt = createValidators(body, dialect);
  const validators = new Map<Outline, ValidateFunction>();
  function validatorOf(outline: Outline): ValidateFunction {
    const validator = validators.get(outline) ?? validatorAt(outline.path);
    validators.set(outline, validator);
    return validator;
  }
  const validate = validatorOf(root);
  const guide: Guide = {
    root,
    defaults: findDefaults(root, validatorOf),
    matches: (outline, value) =>
      typeof outline.schema === 'boolean' ? outline.schema : validatorOf(outline)(value),
  };

  function normalise(input: Json): JsonObject {
    if (!isJsonObject(input)) throw new Fault('the arguments must be an object');
    checkRepresentable(input);
    const args = withDefaults(guide, input) as JsonObject;
    if (!validate(args)) throw new Fault(describeErrors(validate.errors ?? []));
    refuseUndeclared(guide, args);
    return args;
  }

  const topLevel = root.through(POSSIBLY);
  return {
    schema: { ...($schema === undefined ? {} : { $schema }), ...shownSchema(root), type: 'object' },
    names: topLevel.some(allowsOtherNames) ? undefined : declaredNames(topLevel),
    check(input) {
      try {
        return { args: normalise(input) };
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
