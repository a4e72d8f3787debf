import { isJsonArray, isJsonObject, mapValues, type Json, type JsonObject } from './json.ts';

const HOLD_SCHEMAS_BY_NAME =
  /^(properties|patternProperties|dependentSchemas|dependencies|\$defs|definitions)$/;
const HOLD_SCHEMAS =
  /^((all|any|one)Of|not|if|then|else|items|contains|propertyNames|(prefix|additional|unevaluated)(Items|Properties))$/;

/** Rewrites a schema and each schema inside it, innermost first. Data, such as a `const`, is left alone. */
export function mapSchemas(schema: Json, rewrite: (keywords: JsonObject) => JsonObject): Json {
  const inside = (item: Json) => mapSchemas(item, rewrite);
  if (isJsonArray(schema)) return schema.map(inside);
  if (!isJsonObject(schema)) return schema;
  return rewrite(
    mapValues(schema, (item, keyword) => {
      if (HOLD_SCHEMAS_BY_NAME.test(keyword) && isJsonObject(item)) return mapValues(item, inside);
      return HOLD_SCHEMAS.test(keyword) ? inside(item) : item;
    }),
  );
}
