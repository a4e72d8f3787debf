// The fields of the form for an edit, and the arguments that what was typed into them stands for.
import type { Action } from '@countersign/config';
import {
  fail,
  InputError,
  isExactNumber,
  isJsonObject,
  ok,
  parseJson,
  sameJson,
  visibleJson,
} from '@countersign/core';
import type { Json, JsonObject, Result } from '@countersign/core';
import type { FieldFault } from '@countersign/http';
import { asInTextArea, textFromTextArea } from './typed-text.ts';

type Schema = Pick<Action['argumentSchema'], 'declared' | 'names'>;

export type Presence = 'given' | 'absent' | 'null';

export interface Field {
  readonly name: string;
  readonly kind: 'choice' | 'text' | 'integer' | 'number' | 'json';
  /** Undefined if the argument was left out. */
  readonly value: Json | undefined;
  readonly choices: readonly Json[];
  /** In which ways the argument may be there or not. The first is how it is now. */
  readonly presences: readonly [Presence, ...Presence[]];
}

/** The names of the controls. A choice has no control for its presence, since its list holds that too. */
export const valueControlOf = ({ name }: Field): string => `value:${name}`;
export const presenceControlOf = ({ name }: Field): string => `presence:${name}`;
export const OTHERS_CONTROL = 'others';

/** What the controls that were touched now hold, by their names. */
export type Typed = Readonly<Record<string, string | undefined>>;

/** Where the schema allows several types, the field keeps to that of the present value. */
function kindOf(value: Json | undefined, types: readonly string[] | undefined): Field['kind'] {
  if (types?.length === 0 || (!types && typeof value === 'boolean')) return 'choice';
  const own = value === undefined || value === null ? undefined : typeof value;
  const type = types?.length === 1 ? types[0] : (own ?? types?.[0]);
  if (type === 'string') return 'text';
  if (type !== 'number' && type !== 'integer') return 'json';
  return types?.includes('integer') && !types.includes('number') ? 'integer' : 'number';
}

export function fieldsOf({ declared }: Schema, args: JsonObject): Field[] {
  return declared.map(({ name, isRequired, allowed }) => {
    const value = Object.hasOwn(args, name) ? args[name] : undefined;
    const kind = kindOf(value, allowed?.types);
    const listed = allowed?.choices ?? [true, false];
    const isListed = value === undefined || listed.some((choice) => sameJson(choice, value));
    const now: Presence = value === undefined ? 'absent' : value === null ? 'null' : 'given';
    const possible: Presence[] = ['given'];
    if (!isRequired) possible.push('absent');
    if (allowed?.choices.includes(null)) possible.push('null');
    return {
      name,
      kind,
      value,
      choices: kind === 'choice' ? [...listed, ...(isListed ? [] : [value])] : [],
      presences: [now, ...possible.filter((other) => other !== now)],
    };
  });
}

/** The arguments that have no field. Undefined if there are none, and the schema allows none. */
export function otherArgumentsOf({ declared, names }: Schema, args: JsonObject): JsonObject | undefined {
  const declaredNames = new Set(declared.map(({ name }) => name));
  const others = Object.entries(args).filter(([name]) => !declaredNames.has(name));
  return names && others.length === 0 ? undefined : Object.fromEntries(others);
}

/** What a field's control holds at first. */
export function textOf({ kind, value }: Field): string {
  if (kind === 'choice') return value === undefined ? '' : visibleJson(value, 0);
  if (value === undefined || value === null) return '';
  return kind === 'text' && typeof value === 'string' ? asInTextArea(value) : visibleJson(value);
}

function readJson(text: string): Result<Json, string> {
  try {
    return ok(parseJson(text));
  } catch (error) {
    if (error instanceof InputError) return fail(error.message);
    throw error;
  }
}

/** `40.00` is no whole number here: whoever types it for an amount in cents does not mean 40 cents. */
function readNumber(text: string, isWhole: boolean): Result<Json, string> {
  if (!(isWhole ? /^-?\d+$/ : /^-?(\d+(\.\d+)?|\.\d+)(e[+-]?\d+)?$/i).test(text))
    return fail(isWhole ? 'Type a whole number, such as 4200.' : 'Type a number, such as 42 or 42.5.');
  return isExactNumber(text)
    ? ok(Number(text))
    : fail('This number has more digits than can be kept exactly.');
}

/** Gives undefined for an argument that is left out. */
function readField(field: Field, typed: Typed): Result<Json | undefined, string> {
  const { kind, value, presences } = field;
  const [text, presence] = [typed[valueControlOf(field)], typed[presenceControlOf(field)]];
  if (text === undefined && presence === undefined) return ok(value);
  if (kind === 'choice') return text ? readJson(text) : ok(undefined);
  if (presence === 'absent' || presence === 'null') return ok(presence === 'null' ? null : undefined);
  // The control for presence is as it was. The page moves it to "given" on typing, so someone has moved it back.
  if (presence === undefined && presences[0] !== 'given') return ok(value);
  const given = text ?? textOf(field);
  if (kind === 'text') return ok(textFromTextArea(given, typeof value === 'string' ? value : ''));
  return kind === 'json' ? readJson(given) : readNumber(given.trim(), kind === 'integer');
}

function readOthers(schema: Schema, args: JsonObject, text: string | undefined): Result<JsonObject, string> {
  if (text === undefined) return ok(otherArgumentsOf(schema, args) ?? {});
  const read = readJson(text.trim() || '{}');
  if (!read.ok) return read;
  const others = read.value;
  if (!isJsonObject(others)) return fail('Type names and values in braces, such as {"colour": "red"}.');
  const twice = schema.declared.find(({ name }) => Object.hasOwn(others, name));
  return twice ? fail(`${twice.name} has a field of its own. Change it there.`) : ok(others);
}

/** The arguments after an edit. Those whose controls were not touched keep their exact values. */
export function editedArguments(
  schema: Schema,
  args: JsonObject,
  typed: Typed,
): Result<JsonObject, FieldFault[]> {
  const faults: FieldFault[] = [];
  const entries: [string, Json][] = [];
  for (const field of fieldsOf(schema, args)) {
    const read = readField(field, typed);
    if (!read.ok) faults.push({ field: valueControlOf(field), message: read.reason });
    else if (read.value !== undefined) entries.push([field.name, read.value]);
  }
  const others = readOthers(schema, args, typed[OTHERS_CONTROL]);
  if (!others.ok) return fail([...faults, { field: OTHERS_CONTROL, message: others.reason }]);
  return faults.length > 0
    ? fail(faults)
    : ok(Object.fromEntries([...entries, ...Object.entries(others.value)]));
}
