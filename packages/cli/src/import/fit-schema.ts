import {
  fail,
  isExactNumber,
  isJsonArray,
  isJsonObject,
  mapSchemas,
  messageOf,
  ok,
  parseJson,
} from '@countersign/core';
import type { Json, JsonObject, Result } from '@countersign/core';
import { compileArguments, SchemaError } from '@countersign/expressions';
import { withDefaultAsHint } from './defaults.ts';

const MAX_REPAIRS = 100;
const DRAFT_7 = 'http://json-schema.org/draft-07/schema#';
const BOUND = /^(exclusiveM|m)(in|ax)imum$|^m(in|ax)(Length|Items|Properties)$/;

type Node = Record<string | number, unknown>;

interface Fitted {
  readonly schema: JsonObject;
  /** What had to be changed. */
  readonly notes: string[];
}

/**
 * Removes or replaces the keyword that the error points at, and says what it did. Undefined if that would leave no
 * usable schema.
 */
function repair(schema: Node, { path, message }: SchemaError): string | undefined {
  if (path[0] === '$schema') {
    schema.$schema = DRAFT_7;
    return `Read as draft-07: ${message}.`;
  }
  const [first, index] = path;
  const missing =
    first === 'required' && Array.isArray(schema.required) && (schema.required[Number(index)] as unknown);
  if (typeof missing === 'string' && message.includes('is required')) {
    schema.properties = { ...(schema.properties as Node | undefined), [missing]: {} };
    return `Declared ${JSON.stringify(missing)}, which was required but not described.`;
  }
  const steps = path.slice(0, path.findLastIndex((step) => typeof step === 'string') + 1);
  const keyword = steps.at(-1);
  const holder = steps
    .slice(0, -1)
    .reduce<Node | undefined>((node, step) => node?.[step] as Node | undefined, schema);
  if (
    keyword === undefined ||
    !holder ||
    (holder === schema && ['type', 'properties'].includes(String(keyword)))
  )
    return undefined;
  if (!Object.hasOwn(holder, keyword)) return undefined;
  Reflect.deleteProperty(holder, keyword);
  return `Dropped ${steps.join('.')}: ${message}.`;
}

/**
 * Beside a `type`, `nullable` does not lift an `enum` or an `allOf`, although that is what authors mean by it. Without
 * one, it does.
 */
function withNullAsMeant(keywords: JsonObject): JsonObject {
  const { type, ...untyped } = keywords;
  if (keywords.nullable !== true || type === undefined) return keywords;
  const { allOf = [], enum: listed } = keywords;
  if (
    ['$ref', 'allOf', 'anyOf', 'oneOf', 'const'].some((keyword) => keyword in keywords) &&
    isJsonArray(allOf)
  )
    return { ...untyped, allOf: [...allOf, { type }] };
  return isJsonArray(listed) && !listed.includes(null) ? { ...keywords, enum: [...listed, null] } : keywords;
}

/** Undeclared names are refused, so an object that requires one could never be given. */
function withRequiredDeclared(keywords: JsonObject): JsonObject {
  const { properties, required, additionalProperties, patternProperties } = keywords;
  if (!isJsonObject(properties) || Object.keys(properties).length === 0 || !isJsonArray(required))
    return keywords;
  if (additionalProperties !== undefined || patternProperties !== undefined) return keywords;
  const missing = required.filter(
    (name): name is string => typeof name === 'string' && !Object.hasOwn(properties, name),
  );
  return {
    ...keywords,
    properties: { ...properties, ...Object.fromEntries(missing.map((name) => [name, {}])) },
  };
}

const asMeant = (keywords: JsonObject) => withRequiredDeclared(withNullAsMeant(withDefaultAsHint(keywords)));

/** Makes a third party's schema one that loads. The server still checks its own arguments in full. */
export function fitSchema(original: Json | undefined): Result<Fitted, string> {
  const notes: string[] = [];
  try {
    const text = JSON.stringify(mapSchemas(original ?? null, asMeant), (key, value: unknown) => {
      if (key === '__proto__') throw new Error('it has a key named __proto__');
      // Generators write the range of a 64-bit integer, and no argument can be that large here anyway.
      return BOUND.test(key) && typeof value === 'number' && !isExactNumber(String(value))
        ? undefined
        : value;
    });
    const schema = parseJson(text);
    if (!isJsonObject(schema)) return fail('it is not an object');
    for (;;) {
      try {
        compileArguments(schema);
        return ok({ notes, schema });
      } catch (error) {
        const note = error instanceof SchemaError && notes.length < MAX_REPAIRS && repair(schema, error);
        if (!note) throw error;
        notes.push(note);
      }
    }
  } catch (error) {
    return fail(messageOf(error));
  }
}
