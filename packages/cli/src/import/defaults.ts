import { isExactNumber, type Json, type JsonObject } from '@countersign/core';

/** A number this large was rounded when the list was read, so its digits would mislead. */
const hintOf = (value: Json): string | undefined =>
  typeof value === 'number' && !isExactNumber(String(value))
    ? undefined
    : `The server's default is ${JSON.stringify(value)}.`;

/**
 * Moves a schema's `default` into its description. Countersign would fill defaults in, and the server would take them for
 * the agent's choice, although it meant them only as documentation.
 */
export function withDefaultAsHint({ default: value, ...rest }: JsonObject): JsonObject {
  const hint = value === undefined ? undefined : hintOf(value);
  if (hint === undefined) return rest;
  return {
    ...rest,
    description: typeof rest.description === 'string' ? `${rest.description} ${hint}` : hint,
  };
}
