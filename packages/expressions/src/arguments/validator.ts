import {
  canonicalJson,
  isJsonObject,
  messageOf,
  sha256,
  weightOf,
  type Json,
  type JsonObject,
} from '@countersign/core';
import type { ErrorObject, FuncKeywordDefinition, Options, ValidateFunction } from 'ajv';
import { RE2JS } from 're2js';
import { keysOf, spend, STEPS } from '../budget.ts';
import { quote, SchemaError } from '../errors.ts';
import { compilePattern, matchesWithinBudget } from '../patterns.ts';
import type { Dialect } from './dialects.ts';
import { spellOutSets } from './ecma-patterns.ts';
import { formats } from './formats.ts';

export type Path = readonly (string | number)[];

export type OwnKeyword = FuncKeywordDefinition & { keyword: string };

/** How many significant digits of a decimal survive in a double. */
const DECIMAL_DIGITS = 15;
const MAX_UNHASHED_CHARS = 1024;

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
    return { test: (text: string) => matchesWithinBudget(compiled, text), toString: () => pattern };
  },
  { code: 're2js' },
);

/** Equal for equal values. */
function identityOf(value: Json): string {
  const isCollection = typeof value === 'object' && value !== null;
  spend(STEPS.builtItem + (isCollection ? 2 * weightOf(value) : 0));
  const text = isCollection ? canonicalJson(value) : JSON.stringify(value);
  spend(text.length * STEPS.builtChar);
  // The engine hashes a very long text by its length alone, and would then compare every pair.
  return text.length > MAX_UNHASHED_CHARS ? `#${sha256(text)}` : text;
}

function among(allowed: readonly Json[]): (value: Json) => boolean {
  const plain = new Set<Json>(allowed.filter((value) => typeof value !== 'object' || value === null));
  const collections = allowed.filter((value) => !plain.has(value));
  const texts = new Set(collections.map(canonicalJson));
  return (value) => {
    if (typeof value !== 'object' || value === null) return plain.has(value);
    if (texts.size === 0) return false;
    spend(2 * weightOf(value));
    return texts.has(canonicalJson(value));
  };
}

function areUnique(items: readonly Json[]): boolean {
  const seen = new Set<string>();
  return items.every((item, index) => seen.add(identityOf(item)).size > index);
}

const COST = 'x-countersign-cost';
const STEPS_PER_SUBSCHEMA = 8;
const STEPS_PER_FORMAT = 100;
const READ_TEXT = ['minLength', 'maxLength', 'format'];
const READ_KEYS = [
  'additionalProperties',
  'patternProperties',
  'propertyNames',
  'minProperties',
  'maxProperties',
  'unevaluatedProperties',
];

/**
 * Makes each use of a subschema spend from the budget. Alternatives that refer to themselves can double the work at
 * each level of the arguments. The mark is not enumerable, so it is in no copy of the schema and in no message.
 */
export function chargeForEachUse(subschema: JsonObject): void {
  Object.defineProperty(subschema, COST, { value: true });
}

const costKeyword: OwnKeyword = {
  keyword: COST,
  errors: false,
  valid: true,
  // It must come before any keyword that can end the check of its subschema.
  before: '$comment',
  compile(_: true, subschema: JsonObject) {
    const has = (keyword: string) => keyword in subschema;
    const [readsText, readsKeys] = [READ_TEXT.some(has), READ_KEYS.some(has)];
    const stepsOnMap = STEPS_PER_SUBSCHEMA + Object.keys(subschema.properties ?? {}).length;
    const stepsOnText = STEPS_PER_SUBSCHEMA + (has('format') ? STEPS_PER_FORMAT : 0);
    return (value: Json) => {
      if (typeof value === 'string') spend(stepsOnText + (readsText ? value.length * STEPS.readChar : 0));
      else spend(isJsonObject(value) ? stepsOnMap : STEPS_PER_SUBSCHEMA);
      if (readsKeys && isJsonObject(value)) keysOf(value);
      return true;
    };
  },
};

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
    validate: (unique: boolean, items: Json[]) => !unique || areUnique(items),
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

function createAjv(dialect: Dialect, ownKeywords: readonly OwnKeyword[]) {
  const ajv = new dialect.Validator({
    ...common,
    meta: false,
    validateSchema: false,
    ownProperties: true,
    formats,
    code: { optimize: false, regExp: linearEngine },
  });
  for (const definition of [costKeyword, ...replacedKeywords, ...ownKeywords])
    ajv.removeKeyword(definition.keyword).addKeyword(definition);
  return ajv;
}

/**
 * Gives the validator for a subschema, compiled on first use. Ajv compiles the whole schema to reach a part of it, so
 * with `isSelfContained`, which says that no part refers to another, each is compiled alone.
 */
export function createValidators(
  schema: JsonObject,
  dialect: Dialect,
  ownKeywords: readonly OwnKeyword[],
  isSelfContained: boolean,
): (part: { readonly path: Path; readonly schema: JsonObject | boolean }) => ValidateFunction {
  // One instance for each schema, so that no action's anchors are visible to another.
  let ajv: ReturnType<typeof createAjv> | undefined;
  return ({ path, schema: part }) => {
    ajv ??= createAjv(dialect, ownKeywords);
    try {
      if (isSelfContained) return ajv.compile(part);
      if (!ajv.schemas.arguments) ajv.addSchema(schema, 'arguments');
      return ajv.getSchema(
        path.length > 0 ? `arguments#${pointerTo(path)}` : 'arguments',
      ) as ValidateFunction;
    } catch (error) {
      throw new SchemaError(messageOf(error), [...path]);
    }
  };
}
