// An argument may be a field of an earlier step's result. Until that is known, a stand-in takes its place.
import { REDACTED, type PlannedStep, type StepReference } from '../operation/review.ts';
import { allOk, fail, ok, type Result } from '../result.ts';
import { isJsonArray, isJsonObject, sameJson, type Json, type JsonObject } from '../values/json.ts';

const PATH = /^[\w-]{1,64}(\.[\w-]{1,64}){0,7}$/;
const STAND_IN = /__step\d+\.[\w.-]+__/;
const MAX_VALUE_LENGTH = 2048;

/** It is made of characters that a URL leaves as they are, so it reads the same wherever the request puts it. */
export const standInFor = ({ step, path }: Pick<StepReference, 'step' | 'path'>): string =>
  `__step${step}.${path}__`;

const isReference = (value: Json): value is JsonObject =>
  isJsonObject(value) && Object.hasOwn(value, '$step');

function holds(value: Json, isWanted: (part: Json) => boolean): boolean {
  const parts = isJsonArray(value) ? value : isJsonObject(value) ? Object.values(value) : [];
  return isWanted(value) || parts.some((part) => holds(part, isWanted));
}

function referenceIn(arg: string, value: Json, index: number): Result<StepReference[], string> {
  if (!isReference(value)) {
    if (holds(value, isReference))
      return fail(
        `The argument ${arg} has a \`$step\` inside it. Only a whole argument can come from a result.`,
      );
    const isLookalike = (part: Json) => typeof part === 'string' && STAND_IN.test(part);
    return holds(value, isLookalike)
      ? fail(`The argument ${arg} holds text that would be shown as a value from an earlier step.`)
      : ok([]);
  }
  const { $step: step, path, ...rest } = value;
  if (typeof step !== 'number' || !Number.isInteger(step) || step < 0 || step >= index)
    return fail(`In the argument ${arg}, \`$step\` must be the index of an earlier step, counted from 0.`);
  return typeof path === 'string' && PATH.test(path) && Object.keys(rest).length === 0
    ? ok([{ arg, step, path }])
    : fail(`The argument ${arg} must have only \`$step\` and a \`path\`, such as "id" or "items.0.id".`);
}

/** The references among the arguments of the step with this index, or what is wrong with one. */
export function referencesIn(args: JsonObject, index: number): Result<StepReference[], string> {
  const found = allOk(Object.entries(args).map(([arg, value]) => referenceIn(arg, value, index)));
  return found.ok ? ok(found.value.flat()) : found;
}

export const replacingReferences = (
  args: JsonObject,
  references: readonly StepReference[],
  valueOf: (reference: StepReference) => Json,
): JsonObject => ({ ...args, ...Object.fromEntries(references.map((one) => [one.arg, valueOf(one)])) });

/** A step's arguments as they are shown: normalised, and with each reference as the agent wrote it. */
export const shownArgsOf = ({ review, references = [] }: PlannedStep): JsonObject =>
  replacingReferences(review.args, references, ({ step, path }) => ({ $step: step, path }));

/** The arguments that are known before any step has run. An expression that reads another one throws. */
export const knownArgsOf = (args: JsonObject, references: readonly StepReference[] = []): JsonObject =>
  Object.fromEntries(Object.entries(args).filter(([name]) => !references.some(({ arg }) => arg === name)));

type Scalar = string | number | boolean;

/** The values of a step's references, by the name of the argument. */
type Values = ReadonlyMap<string, Scalar>;

function fieldOf(value: Json | undefined, name: string): Json | undefined {
  if (isJsonArray(value)) return /^\d+$/.test(name) ? value[Number(name)] : undefined;
  return isJsonObject(value) && Object.hasOwn(value, name) ? value[name] : undefined;
}

/**
 * Reads the references from the results as they were recorded, which is all that the agent may see of them. A failure
 * says which one is at fault.
 */
export function resolveReferences(
  { references = [] }: PlannedStep,
  results: readonly (Json | undefined)[],
): Result<Values, string> {
  const values = new Map<string, Scalar>();
  for (const { arg, step, path, asText } of references) {
    const value = path.split('.').reduce(fieldOf, results[step]);
    const isText =
      typeof value === 'string' &&
      value.length <= MAX_VALUE_LENGTH &&
      !value.includes(REDACTED) &&
      !/\p{Cs}/u.test(value);
    if (!isText && typeof value !== 'number' && typeof value !== 'boolean')
      return fail(
        `Its argument ${arg} was to be the field ${path} of the result of step ${step + 1}, and no short text, number or boolean is there.`,
      );
    values.set(arg, asText ? String(value) : value);
  }
  return ok(values);
}

export const resolvedArgsOf = ({ review, references = [] }: PlannedStep, values: Values): JsonObject =>
  replacingReferences(review.args, references, ({ arg }) => values.get(arg) ?? null);

/** Whether two values of a review are the same, given the stand-ins that may be replaced. */
export function isSameButForStandIns(
  { references = [] }: PlannedStep,
  values: Values,
  shown: Json | undefined,
  now: Json | undefined,
): boolean {
  if (shown === undefined || now === undefined) return shown === now;
  if (typeof shown !== 'string') return sameJson(shown, now);
  const pairs = references.map((one) => [standInFor(one), values.get(one.arg) ?? ''] as const);
  if (pairs.some(([standIn, value]) => shown === standIn && now === value)) return true;
  // The value stands in text as it is, in a URL's path or query, or inside a JSON string.
  const encodings = [
    (text: string) => text,
    encodeURIComponent,
    (text: string) => new URLSearchParams({ v: text }).toString().slice(2),
    (text: string) => JSON.stringify(text).slice(1, -1),
  ];
  const filled = (encode: (text: string) => string) =>
    pairs.reduce((text, [standIn, value]) => text.split(standIn).join(encode(String(value))), shown);
  return encodings.some((encode) => filled(encode) === now);
}
