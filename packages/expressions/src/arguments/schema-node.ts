import { unescape } from 'node:querystring';
import { isJsonArray, isJsonObject, type Json, type JsonObject } from '@countersign/core';
import { quote, SchemaError } from '../errors.ts';
import { pointerTo, type Path } from './validator.ts';

const HOLD_SCHEMAS_BY_NAME = [
  'properties',
  'patternProperties',
  'dependentSchemas',
  'dependencies',
  '$defs',
  'definitions',
];
const HOLD_SCHEMAS = [
  'allOf',
  'anyOf',
  'oneOf',
  'not',
  'if',
  'then',
  'else',
  'items',
  'prefixItems',
  'additionalItems',
  'unevaluatedItems',
  'contains',
  'additionalProperties',
  'unevaluatedProperties',
  'propertyNames',
];

const KEYED_BY_NAME = ['properties', 'dependentRequired', 'dependentSchemas', 'dependencies'];

/** The keywords whose subschemas describe the same value as their parent: always, or in some cases. */
export const ALWAYS = ['$ref', 'allOf'];
export const POSSIBLY = [...ALWAYS, 'anyOf', 'oneOf', 'then', 'else', 'dependentSchemas', 'dependencies'];

/** One subschema, with its place and its own subschemas. `true` and `false` have no keywords. */
export class SchemaNode {
  readonly keywords: JsonObject;
  /** Whether other subschemas may describe the same value. */
  readonly isComposed: boolean;
  /** Whether it depends on the value which of them do. */
  readonly branches: boolean;
  /** Whether it names any property. Generators write `properties: {}` for a free-form object. */
  readonly listsProperties: boolean;
  /** By keyword, then by name or position. A lone subschema is at position 0. */
  readonly #children = new Map<string, Map<string | number, SchemaNode>>();
  #mentionedNames: readonly string[] | undefined;
  #always: readonly SchemaNode[] | undefined;

  constructor(
    readonly schema: JsonObject | boolean,
    readonly path: Path = [],
  ) {
    this.keywords = typeof schema === 'boolean' ? {} : schema;
    this.listsProperties = Object.keys(this.keywords.properties ?? {}).length > 0;
    this.isComposed = POSSIBLY.some((keyword) => keyword in this.keywords);
    this.branches = POSSIBLY.some((keyword) => !ALWAYS.includes(keyword) && keyword in this.keywords);
    for (const [keyword, value] of Object.entries(this.keywords)) {
      if (HOLD_SCHEMAS_BY_NAME.includes(keyword) && isJsonObject(value)) {
        for (const [name, child] of Object.entries(value)) this.#add(keyword, name, child, [keyword, name]);
      } else if (HOLD_SCHEMAS.includes(keyword)) {
        if (isJsonArray(value)) value.forEach((child, at) => this.#add(keyword, at, child, [keyword, at]));
        else this.#add(keyword, 0, value, [keyword]);
      }
    }
  }

  #add(keyword: string, key: string | number, schema: Json, steps: Path): void {
    if (!isJsonObject(schema) && typeof schema !== 'boolean') return;
    const siblings = this.#children.get(keyword) ?? new Map<string | number, SchemaNode>();
    this.#children.set(keyword, siblings.set(key, new SchemaNode(schema, [...this.path, ...steps])));
  }

  child(keyword: string, key: string | number = 0): SchemaNode | undefined {
    return this.#children.get(keyword)?.get(key);
  }

  children(keyword: string): SchemaNode[] {
    const found = this.#children.get(keyword);
    return found ? [...found.values()] : [];
  }

  /** For the keywords that hold subschemas by name. */
  named(keyword: string): [string, SchemaNode][] {
    const found = this.#children.get(keyword);
    return found ? ([...found] as [string, SchemaNode][]) : [];
  }

  /** This node and every node written inside it. A `$ref` is not followed. */
  all(): SchemaNode[] {
    const inside = [...this.#children.keys()].filter((keyword) => keyword !== '$ref');
    return [this, ...inside.flatMap((keyword) => this.children(keyword)).flatMap((child) => child.all())];
  }

  /** This node, and every node that the given keywords lead to, directly or through others. */
  through(keywords: readonly string[]): SchemaNode[] {
    const found = new Set<SchemaNode>([this]);
    for (const node of found) {
      for (const child of keywords.flatMap((keyword) => node.children(keyword))) found.add(child);
    }
    return [...found];
  }

  /** This node, and those that describe the same value in every case. */
  get always(): readonly SchemaNode[] {
    return (this.#always ??= this.through(ALWAYS));
  }

  /** Each name that may be declared, required or tested for in an object that this describes. */
  get mentionedNames(): readonly string[] {
    return (this.#mentionedNames ??= this.through([...POSSIBLY, 'if', 'not']).flatMap(({ keywords }) => [
      ...((keywords.required ?? []) as readonly string[]),
      ...KEYED_BY_NAME.flatMap((keyword) => Object.keys(keywords[keyword] ?? {})),
    ]));
  }

  /** Makes the target of each `$ref` a child of the subschema that refers to it. Call it on the root. */
  link(): void {
    const all = this.all();
    const targets = new Map<string, SchemaNode>();
    for (const node of all) {
      const { $anchor, $id } = node.keywords;
      if (typeof $anchor === 'string') targets.set(`#${$anchor}`, node);
      if (typeof $id === 'string') targets.set($id, node);
      targets.set(`#${unescape(pointerTo(node.path))}`, node);
    }
    for (const node of all) {
      const { $ref } = node.keywords;
      if (typeof $ref !== 'string') continue;
      const target = $ref.startsWith('#') && targets.get(unescape($ref));
      if (!target) {
        const cause = target === false ? 'is remote: copy it under $defs' : 'points to no subschema';
        throw new SchemaError(`the $ref ${quote($ref)} ${cause}`, [...node.path, '$ref']);
      }
      node.#children.set('$ref', new Map([[0, target]]));
      if (target.through([...POSSIBLY, 'not', 'if']).includes(node)) {
        throw new SchemaError(`the $ref ${quote($ref)} leads back to itself`, [...node.path, '$ref']);
      }
    }
  }
}

export const declaredNames = (nodes: readonly SchemaNode[]): string[] => [
  ...new Set(nodes.flatMap((node) => node.named('properties').map(([name]) => name))),
];

export const allowsOtherNames = ({ keywords }: SchemaNode): boolean =>
  [keywords.additionalProperties, keywords.unevaluatedProperties].some((rule) => (rule ?? false) !== false) ||
  keywords.patternProperties !== undefined;
