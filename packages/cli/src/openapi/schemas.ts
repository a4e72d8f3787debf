// Writes the schemas of a document out in full, as far as they fit in the room that one action has.
import { isExactNumber, isJsonArray, isJsonObject, type Json, type JsonObject } from '@countersign/core';
import { listOf, objectOf, textOf, type ApiDocument } from './document.ts';
import { isReadOnly, ownTypesOf, shapeOf, typesOf, type Shape } from './shape.ts';

/** The formats that are checked. Any other is only a hint to generators of code. */
const FORMATS = /^(date|time|date-time|duration|email|hostname|ipv[46]|uri|uri-reference|uuid)$/;
const BOUNDS = /^(m(in|ax)(imum|Length|Items|Properties)|exclusiveM(in|ax)imum|multipleOf)$/;
const TYPES = new Set(['object', 'array', 'string', 'number', 'integer', 'boolean', 'null']);
const MAX_SUBSCHEMAS = 1500;

interface Detail {
  /** How many levels of objects are described. Below 0, only an argument's type is. */
  readonly depth: number;
  readonly maxEnum: number;
  /** The longest description of an argument, and of a field inside one. */
  readonly chars: readonly [number, number];
}

/** From the fullest to the barest. */
const DETAILS: readonly Detail[] = [
  { depth: 8, maxEnum: 300, chars: [400, 160] },
  { depth: 8, maxEnum: 60, chars: [200, 0] },
  ...[4, 3, 2, 1, 0].map((depth) => ({ depth, maxEnum: 60, chars: [120, 0] as const })),
  { depth: -1, maxEnum: 0, chars: [0, 0] },
];

export interface Argument {
  readonly name: string;
  readonly schema: Json;
  readonly description?: string | undefined;
  readonly isRequired: boolean;
  /** Only JSON has a null. Anywhere else it would be dropped in silence. */
  readonly isJson: boolean;
}

class TooLarge extends Error {}

/** The start of a description, up to the end of a sentence where it can be. */
export function shortened(description: Json | undefined, maxChars: number): string | undefined {
  const text = textOf(description)
    ?.slice(0, 8 * maxChars)
    .replace(/<\/?(p|a|code|strong|em|br|ul|li)\b[^<>]*>/g, '')
    .replace(/\[([^[\]]*)\]\([^()]*\)/g, '$1')
    .replace(/\s+/g, ' ')
    .trim();
  if (!text || text.length <= maxChars) return text?.replace(/\p{Cs}/gu, '') || undefined;
  const start = text.slice(0, maxChars).replace(/\p{Cs}/gu, '');
  const end = start.lastIndexOf('. ') + 1;
  return end > maxChars / 4 ? start.slice(0, end) : `${start.replace(/ \S*$/, '')}…`;
}

/** A configuration cannot hold a number that would be rounded. */
const isExact = (value: Json | undefined) =>
  typeof value === 'number' && Number.isFinite(value) && isExactNumber(String(value));

const isPlain = (value: Json | undefined) =>
  value === null || typeof value === 'string' || typeof value === 'boolean' || isExact(value);

/** OpenAPI 3.0 says that a bound is exclusive with a flag beside it. */
function boundsOf(keywords: JsonObject): JsonObject {
  const bounds = Object.entries(keywords).filter(([name, value]) => BOUNDS.test(name) && isExact(value));
  const nameOf = (name: string) => {
    const exclusive = `exclusiveM${name.slice(1)}`;
    return keywords[exclusive] === true ? exclusive : name;
  };
  return Object.fromEntries(bounds.map(([name, value]) => [nameOf(name), value]));
}

class Writer {
  isCut = false;
  private count = 0;
  /** The schemas around the one that is being written. */
  private readonly open = new Set<Shape>();

  constructor(
    private readonly document: ApiDocument,
    private readonly detail: Detail,
  ) {}

  argument({ schema, description, isJson }: Argument): JsonObject {
    const { description: _, ...written } = this.write(schema, this.detail.depth, isJson);
    const own = shapeOf(this.document, schema).keywords.description;
    const words = shortened(description ?? own, this.detail.chars[0]);
    return { ...(words && { description: words }), ...written };
  }

  private write(schema: Json | undefined, depth: number, isJson: boolean, outer?: Shape): JsonObject {
    if (++this.count > MAX_SUBSCHEMAS && depth >= 0) throw new TooLarge();
    const shape = shapeOf(this.document, schema);
    const { keywords } = shape;
    const isCut = depth < 0 || this.open.has(shape);
    const stated = isCut ? [...typesOf(this.document, schema)] : ownTypesOf(shape);
    const types = [...new Set(stated)].filter((type) => TYPES.has(type) && (isJson || type !== 'null'));
    const description = shortened(keywords.description, this.detail.chars[1]);
    const head = {
      ...(description && { description }),
      ...(types.length > 0 && { type: types.length === 1 ? (types[0] as string) : types }),
      ...(isJson && keywords.nullable === true && { nullable: true }),
    };
    this.isCut ||= isCut;
    if (isCut) return head;
    this.open.add(shape);
    const written = {
      ...head,
      ...this.constraints(keywords, isJson),
      ...this.items(keywords, depth, isJson),
      ...this.members(shape, depth, isJson),
    };
    const choices = this.choices(shape, depth, isJson, outer);
    this.open.delete(shape);
    const [[only, second] = [], ...others] = choices;
    if (!only) return written;
    if (others.length > 0) return { ...written, allOf: choices.map((anyOf) => ({ anyOf })) };
    return second || types.length > 0 ? { ...written, anyOf: choices[0] ?? [] } : { ...only, ...written };
  }

  private constraints(keywords: JsonObject, isJson: boolean): JsonObject {
    const { format, pattern, uniqueItems, default: usual } = keywords;
    const values = ('const' in keywords ? [keywords.const] : listOf(keywords.enum)).filter(
      (value) => isJson || value !== null,
    );
    const isListed = values.length > 0 && values.length <= this.detail.maxEnum && values.every(isPlain);
    this.isCut ||= values.length > this.detail.maxEnum;
    return {
      ...(isListed && { enum: [...new Set(values)] as Json[] }),
      ...(typeof format === 'string' && FORMATS.test(format) && { format }),
      ...(typeof pattern === 'string' && { pattern }),
      ...boundsOf(keywords),
      ...(uniqueItems === true && { uniqueItems }),
      ...(usual !== null && isPlain(usual) && { default: usual as Json }),
    };
  }

  private items({ items, prefixItems }: JsonObject, depth: number, isJson: boolean): JsonObject {
    const write = (item: Json) => this.write(item, depth, isJson);
    return {
      ...(isJsonArray(prefixItems) && { prefixItems: prefixItems.map(write) }),
      ...(isJsonObject(items) && { items: write(items) }),
    };
  }

  private members(shape: Shape, depth: number, isJson: boolean): JsonObject {
    const { additionalProperties: others, patternProperties, then } = shape.keywords;
    if (shape.properties.size === 0 && shape.required.length === 0 && !isJsonObject(others)) return {};
    this.isCut ||= depth === 0;
    if (depth === 0) return {};
    const write = (item: Json) => this.write(item, depth - 1, isJson);
    const isSent = (name: string) => !isReadOnly(this.document, shape.properties.get(name));
    const properties = [...shape.properties].filter(([name]) => isSent(name));
    const required = shape.required.filter(isSent);
    // These may declare further names, which the API will check.
    const isOpen = others === true || Object.keys(objectOf(patternProperties ?? then)).length > 0;
    return {
      ...(required.length > 0 && { required }),
      ...(properties.length > 0 && {
        properties: Object.fromEntries(properties.map(([name, item]) => [name, write(item)])),
      }),
      ...(isOpen
        ? { additionalProperties: true }
        : isJsonObject(others) && { additionalProperties: write(others) }),
    };
  }

  /**
   * Each `oneOf` becomes an `anyOf`. Its branches often overlap, since a discriminator tells them apart or since
   * they were cut short, and no value would then fit exactly one.
   */
  private choices(shape: Shape, depth: number, isJson: boolean, outer: Shape | undefined): JsonObject[][] {
    const isOnlyNull = (branch: Json) => ownTypesOf(shapeOf(this.document, branch)).join() === 'null';
    // A subtype inherits its parent's list of subtypes, in which it stands itself.
    const isInherited = (branches: readonly Json[]) =>
      outer?.choices.includes(branches) ||
      branches.some((branch) => {
        const { $ref } = objectOf(branch);
        return typeof $ref === 'string' && shape.sources.has(this.document.lookUp($ref));
      });
    return shape.choices
      .filter((branches) => !isInherited(branches))
      .map((branches) => {
        const written = branches
          .filter((branch) => isJson || !isOnlyNull(branch))
          .map((branch) => this.write(branch, depth, isJson, shape));
        return [...new Map(written.map((branch) => [JSON.stringify(branch), branch])).values()];
      })
      .filter(({ length }) => length > 0);
  }
}

interface Written {
  readonly properties: Readonly<Record<string, JsonObject>>;
  /** Whether some part is checked less closely than the document says. */
  readonly isCut: boolean;
}

/** The schema of each argument, in as much detail as `maxChars` of JSON can hold. */
export function writeSchemas(document: ApiDocument, all: readonly Argument[], maxChars: number): Written {
  let written: Written = { properties: {}, isCut: false };
  for (const detail of DETAILS) {
    const writer = new Writer(document, detail);
    try {
      const properties = Object.fromEntries(all.map((one) => [one.name, writer.argument(one)]));
      written = { properties, isCut: writer.isCut };
      if (JSON.stringify(properties).length <= maxChars) break;
    } catch (error) {
      if (!(error instanceof TooLarge)) throw error;
    }
  }
  return written;
}
