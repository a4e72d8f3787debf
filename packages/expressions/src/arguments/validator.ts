import { canonicalJson, messageOf, type Json, type JsonObject } from '@countersign/core';
import type { ErrorObject, FuncKeywordDefinition, Options, ValidateFunction } from 'ajv';
import { RE2JS } from 're2js';
import { quote, SchemaError } from '../errors.ts';
import { compilePattern } from '../patterns.ts';
import type { Dialect } from './dialects.ts';
import { spellOutSets } from './ecma-patterns.ts';
import { formats } from './formats.ts';

export type Path = readonly (string | number)[];

export type OwnKeyword = FuncKeywordDefinition & { keyword: string };

/** How many significant digits of a decimal survive in a double. */
const DECIMAL_DIGITS = 15;

export function schemaPattern(pattern: string, path: Path = []): RE2JS {
  // Translation would turn a named backreference into plain letters.
  const compiled = compilePattern(
    /\\k</.test(pattern) ? pattern : RE2JS.translateRegExp(spellOutSets(pattern)),
  );
  if (compiled.ok) return compiled.value;
  throw new SchemaError(`the pattern ${quote(pattern)} cannot be used: ${compiled.reason}`, [...path]);
}

const linearEngine = Object.assign(
  (pattern: string) => {
    const compiled = schemaPattern(pattern);
    // Ajv tells patterns apart by their text.
    return { test: (text: string) => compiled.test(text), toString: () => pattern };
  },
  { code: 're2js' },
);

function among(allowed: readonly Json[]): (value: Json) => boolean {
  const texts = new Set(allowed.map(canonicalJson));
  return (value) => texts.has(canonicalJson(value));
}

/**
 * Ajv's equality calls a `valueOf` or `toString` key of the data, its `uniqueItems` compares every pair, and
 * its `multipleOf` finds that 19.99 is no multiple of 0.01.
 */
const replacedKeywords: readonly OwnKeyword[] = [
  { keyword: 'enum', compile: among },
  { keyword: 'const', compile: (allowed: Json) => among([allowed]) },
  {
    keyword: 'uniqueItems',
    type: 'array',
    validate: (unique: boolean, items: Json[]) =>
      !unique || new Set(items.map(canonicalJson)).size === items.length,
  },
  {
    keyword: 'multipleOf',
    type: 'number',
    validate: (step: number, value: number) =>
      value % step === 0 || Number((Math.round(value / step) * step).toPrecision(DECIMAL_DIGITS)) === value,
  },
];

const common: Options = { strict: false, logger: false, verbose: true };

/** Each compiles its meta-schema once, when a schema first needs it. */
const metaValidators = new Map<Dialect['Validator'], InstanceType<Dialect['Validator']>>();

export function metaSchemaErrors(schema: JsonObject, { Validator }: Dialect): readonly ErrorObject[] {
  const ajv = metaValidators.get(Validator) ?? new Validator({ ...common, code: { optimize: false } });
  metaValidators.set(Validator, ajv);
  return ajv.validateSchema(schema) === true ? [] : (ajv.errors ?? []);
}

export const pointerTo = (path: Path): string =>
  path
    .map((step) => `/${encodeURIComponent(String(step).replaceAll('~', '~0').replaceAll('/', '~1'))}`)
    .join('');

export const stepsOf = (pointer: string): string[] =>
  pointer
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));

/** Gives the validator for the subschema at a path, compiled on first use. */
export function createValidators(
  schema: JsonObject,
  dialect: Dialect,
  ownKeywords: readonly OwnKeyword[],
): (path: Path) => ValidateFunction {
  // One instance for each schema, so that no action's anchors are visible to another.
  const ajv = new dialect.Validator({
    ...common,
    meta: false,
    validateSchema: false,
    ownProperties: true,
    formats,
    code: { optimize: false, regExp: linearEngine },
  });
  for (const definition of [...replacedKeywords, ...ownKeywords])
    ajv.removeKeyword(definition.keyword).addKeyword(definition);
  return (path) => {
    try {
      if (!ajv.schemas.arguments) ajv.addSchema(schema, 'arguments');
      return ajv.getSchema(
        path.length > 0 ? `arguments#${pointerTo(path)}` : 'arguments',
      ) as ValidateFunction;
    } catch (error) {
      throw new SchemaError(messageOf(error), [...path]);
    }
  };
}
