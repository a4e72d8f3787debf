import type { Json, JsonObject } from '@countersign/core';
import { objectOf, resolved, textOf, Undraftable, type ApiDocument } from './document.ts';
import { isJsonMedia, type Operation } from './operations.ts';
import { isReadOnly, ownTypesOf, shapeOf } from './shape.ts';

const FORM = /^application\/x-www-form-urlencoded\s*(;|$)/i;
const TEXT = /^text\/[\w.+-]+\s*(;|$)|^application\/([\w.+-]+\+)?(xml|yaml)\s*(;|$)/i;

export interface Body {
  readonly kind: 'json' | 'form' | 'text';
  /** Unless it is the connector's own. */
  readonly contentType: string | undefined;
  readonly schema: Json;
  readonly description: string | undefined;
  readonly isRequired: boolean;
  readonly encoding: JsonObject;
  /** Its fields, if they are all that can be sent. Each can then be an argument of its own. */
  readonly fields: readonly (readonly [name: string, schema: Json, isRequired: boolean])[] | undefined;
}

function fieldsOf(document: ApiDocument, schema: Json, { required }: JsonObject): Body['fields'] {
  const shape = shapeOf(document, schema);
  const { additionalProperties, patternProperties, then } = shape.keywords;
  const isClosed = shape.properties.size > 0 ? !additionalProperties : additionalProperties === false;
  const isObject = ownTypesOf(shape).every((type) => type === 'object' || type === 'null');
  if (!isClosed || !isObject || shape.choices.length > 0 || patternProperties || then) return undefined;
  const names = new Set([...shape.properties.keys(), ...shape.required]);
  const fields = [...names]
    .map((name) => [name, shape.properties.get(name) ?? {}, shape.required.includes(name)] as const)
    .filter(([, field]) => !isReadOnly(document, field));
  // Such fields are needed only if there is a body at all.
  return required === false && fields.some(([, , isRequired]) => isRequired) ? undefined : fields;
}

export function bodyOf(document: ApiDocument, { method, definition }: Operation): Body | undefined {
  const request = resolved(document, definition.requestBody);
  const content = objectOf(request.content);
  const types = Object.keys(content);
  if (types.length === 0 || (method === 'get' && request.required !== true)) return undefined;
  if (method === 'get') throw new Undraftable('It is a GET with a body.');
  const type =
    types.find((one) => /^application\/json\s*(;|$)/i.test(one)) ??
    types.find((one) => isJsonMedia(one) || /^(\*\/\*|application\/\*(\+json)?)$/.test(one)) ??
    types.find((one) => FORM.test(one)) ??
    types.find((one) => TEXT.test(one));
  const media = objectOf(content[type ?? '']);
  if (type === undefined)
    throw new Undraftable(`Its body is ${types.join(' or ')}, and only JSON, forms and text can be sent.`);
  if (shapeOf(document, media.schema).keywords.format === 'binary')
    throw new Undraftable('Its body is a binary file.');
  const kind = FORM.test(type) ? 'form' : TEXT.test(type) ? 'text' : 'json';
  const isOwn = kind === 'form' || type === 'application/json' || type.includes('*');
  if (!isOwn && !/^[\w.+/;=" -]+$/.test(type)) throw new Undraftable('Its content type cannot be sent.');
  const schema = kind === 'text' ? { type: 'string' } : (media.schema ?? {});
  const fields = kind === 'text' ? undefined : fieldsOf(document, schema, request);
  if (fields?.length === 0 && request.required !== true) return undefined;
  return {
    kind,
    contentType: isOwn ? undefined : type,
    schema,
    description: textOf(request.description),
    // Many documents forget `required`, on bodies that the API cannot do without.
    isRequired: (request.required ?? shapeOf(document, schema).required.length > 0) === true,
    encoding: objectOf(media.encoding),
    fields,
  };
}
