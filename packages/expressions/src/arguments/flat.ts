// Model APIs refuse a whole request if the schema of one tool is more than a plain object at its root.
import { canonicalJson, isJsonObject, type Json, type JsonObject } from '@countersign/core';
import { allowsOtherNames, declaredNames, POSSIBLY, type SchemaNode } from './schema-node.ts';

const REFUSED_AT_ROOT = ['$ref', 'allOf', 'anyOf', 'oneOf', 'not', 'enum', 'const'];
const HOW_MANY = { anyOf: 'at least one', oneOf: 'exactly one' };

const requiredBy = ({ always }: SchemaNode): string[] => [
  ...new Set(always.flatMap(({ keywords }) => (keywords.required ?? []) as readonly string[])),
];

/** The names that every call must have, whichever alternative it takes. */
function requiredInEveryCase(root: SchemaNode): string[] {
  const shared = root.always
    .flatMap((node) => Object.keys(HOW_MANY).map((keyword) => node.children(keyword).map(requiredBy)))
    .flatMap(([first = [], ...others]) => first.filter((name) => others.every((all) => all.includes(name))));
  return [...new Set([...requiredBy(root), ...shared])];
}

/** Allows at least what the property may hold in any case. */
function mergedProperty(root: SchemaNode, name: string): Json {
  const within = (nodes: readonly SchemaNode[]) => {
    const schemas = nodes.flatMap((node) => node.child('properties', name) ?? []).map(({ schema }) => schema);
    return [...new Map(schemas.map((schema) => [canonicalJson(schema), schema])).values()];
  };
  const always = within(root.always);
  const schemas = always.length > 0 ? always : within(root.through(POSSIBLY));
  return schemas.length === 1 ? (schemas[0] as Json) : { [always.length > 0 ? 'allOf' : 'anyOf']: schemas };
}

function describeAlternative(node: SchemaNode): string {
  const required = requiredBy(node);
  const withValue = (name: string) => {
    const values = node.always.flatMap((part) => {
      const { const: only, enum: listed = [] } = part.child('properties', name)?.keywords ?? {};
      return only === undefined ? listed : [only];
    });
    const choice = values.length > 0 ? ` = ${values.map((value) => JSON.stringify(value)).join(' or ')}` : '';
    return `${required.includes(name) ? '' : 'optionally '}${name}${choice}`;
  };
  const names = [...new Set([...required, ...declaredNames(node.always)])];
  return `(${names.length > 0 ? names.map(withValue).join(', ') : JSON.stringify(node.schema)})`;
}

/** What the merged properties no longer say. */
const rulesInWords = (root: SchemaNode): string[] =>
  root.always.flatMap((node) => [
    ...Object.entries(HOW_MANY).flatMap(([keyword, howMany]) => {
      const alternatives = node.children(keyword).map(describeAlternative);
      return alternatives.length > 0
        ? [`The arguments must fit ${howMany} of: ${alternatives.join('; ')}.`]
        : [];
    }),
    ...['not', 'enum', 'const']
      .filter((keyword) => keyword in node.keywords)
      .map((keyword) => `They must also fit ${JSON.stringify({ [keyword]: node.keywords[keyword] })}.`),
  ]);

/** Keeps each `$ref` that points into a part which was merged away working, through a copy of that part. */
function withTargetsKept(flat: JsonObject, original: JsonObject): JsonObject {
  const definitions = isJsonObject(flat.$defs) ? flat.$defs : {};
  let name = 'arguments';
  while (name in definitions) name += '_';
  const parts = new Set<string>();
  const repointed = (schema: JsonObject) =>
    JSON.parse(JSON.stringify(schema), (key, value: unknown) => {
      const part = key === '$ref' && typeof value === 'string' && /^#\/(\w+Of|not|properties)\b/.exec(value);
      if (!part) return value;
      parts.add(part[1] as string);
      return `#/$defs/${name}${value.slice(1)}`;
    }) as JsonObject;
  const shown = repointed(flat);
  if (parts.size === 0) return flat;
  const whole = repointed(original);
  const kept = Object.fromEntries(Object.entries(whole).filter(([keyword]) => parts.has(keyword)));
  return { ...shown, $defs: { ...(shown.$defs as JsonObject | undefined), [name]: kept } };
}

/**
 * The `shown` schema as one plain object, with its alternatives told in its description. It may allow more than the
 * schema does, and never less. Calls are checked against the schema as it was written.
 */
export function withPlainRoot(shown: JsonObject, root: SchemaNode): JsonObject {
  if (!REFUSED_AT_ROOT.some((keyword) => keyword in shown)) return shown;
  const possible = root.through(POSSIBLY);
  const dropped = [...REFUSED_AT_ROOT, 'additionalProperties', 'unevaluatedProperties'];
  const required = requiredInEveryCase(root);
  const described = root.always.find(({ keywords }) => typeof keywords.description === 'string');
  const words = [(described?.keywords.description ?? []) as string | string[], rulesInWords(root)].flat();
  const flat = {
    ...Object.fromEntries(Object.entries(shown).filter(([keyword]) => !dropped.includes(keyword))),
    ...(words.length > 0 && { description: words.join(' ') }),
    properties: Object.fromEntries(declaredNames(possible).map((name) => [name, mergedProperty(root, name)])),
    ...(required.length > 0 && { required }),
    additionalProperties: possible.some(allowsOtherNames),
  };
  return withTargetsKept(flat, root.keywords);
}
