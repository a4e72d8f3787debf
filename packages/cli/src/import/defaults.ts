import { isExactNumber, isJsonArray, isJsonObject, mapValues, type Json } from '@countersign/core';

const HOLD_SCHEMAS_BY_NAME =
  /^(properties|patternProperties|dependentSchemas|dependencies|\$defs|definitions)$/;
const HOLD_SCHEMAS =
  /^((all|any|one)Of|not|if|then|else|items|contains|propertyNames|(prefix|additional|unevaluated)(Items|Properties))$/;

/** A number this large was rounded when the list was read, so its digits would mislead. */
const hintOf = (value: Json): string | undefined =>
  typeof value === 'number' && !isExactNumber(String(value))
    ? undefined
    : `The server's default is ${JSON.stringify(value)}.`;

/**
 * Moves each `default` into its description. Countersign would fill defaults in, and the server would take them for
 * the agent's choice, although it meant them only as documentation.
 */
export function withDefaultsAsHints(schema: Json): Json {
  if (isJsonArray(schema)) return schema.map(withDefaultsAsHints);
  if (!isJsonObject(schema)) return schema;
  const { default: value, ...rest } = mapValues(schema, (item, keyword) => {
    if (HOLD_SCHEMAS_BY_NAME.test(keyword) && isJsonObject(item)) return mapValues(item, withDefaultsAsHints);
    return HOLD_SCHEMAS.test(keyword) ? withDefaultsAsHints(item) : item;
  });
  const hint = value === undefined ? undefined : hintOf(value);
  if (hint === undefined) return rest;
  return {
    ...rest,
    description: typeof rest.description === 'string' ? `${rest.description} ${hint}` : hint,
  };
}
