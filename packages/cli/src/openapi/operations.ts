import { isJsonObject, messageOf, type Json, type JsonObject } from '@countersign/core';
import { listOf, objectOf, resolved, textOf, type ApiDocument } from './document.ts';

const METHODS = new Set(['get', 'post', 'put', 'patch', 'delete', 'head', 'options', 'trace']);
export const PLACEHOLDER = /\{([^{}]+)\}/g;

export interface Operation {
  /** Its `operationId`, or one made of the method and the path. */
  readonly id: string;
  readonly method: string;
  readonly path: string;
  readonly definition: JsonObject;
  /** What the operations of its path share. */
  readonly shared: JsonObject;
}

export interface LeftOut {
  readonly operation: string;
  readonly reason: string;
}

export interface Parameter extends JsonObject {
  readonly name: string;
  readonly in: string;
}

/** Generators add a fragment to list one path twice, and RFC 6570's `{?a,b}` to repeat the query parameters. */
const withoutAdditions = (path: string) => path.replace(/#.*|\{[?&][^}]*\}/gs, '');

/** People write a parameter as their router does, as in `/orders/:id`. Sent as it stands, that would name no order. */
const pathToSend = (path: string) =>
  withoutAdditions(path).replace(/(?<=\/):([A-Za-z_]\w*)(?=[/.]|$)/g, '{$1}');

const idFor = (method: string, path: string) =>
  [method, ...(path.replaceAll('{', 'by_').match(/[A-Za-z\d]+/g) ?? [])].join('_');

export function operationsOf(document: ApiDocument): { operations: Operation[]; unreadPaths: LeftOut[] } {
  const operations: Operation[] = [];
  const unreadPaths: LeftOut[] = [];
  for (const [path, item] of Object.entries(resolved(document, document.root.paths))) {
    if (path.startsWith('x-')) continue;
    try {
      const shared = resolved(document, item);
      for (const [key, written] of Object.entries(shared)) {
        const method = key.toLowerCase();
        if (!METHODS.has(method)) continue;
        const definition = resolved(document, written);
        const id = textOf(definition.operationId) ?? idFor(method, path);
        operations.push({ id, method, path: pathToSend(path), definition, shared });
      }
    } catch (error) {
      unreadPaths.push({ operation: path, reason: messageOf(error) });
    }
  }
  return { operations, unreadPaths };
}

export const placeholdersIn = (path: string): string[] =>
  Array.from(path.matchAll(PLACEHOLDER), ([, name = '']) => name);

export const identityOf = ({ name, in: place }: Parameter): string =>
  `${place} ${place === 'header' ? name.toLowerCase() : name}`;

/** Those of the path come first, in its order. One that the document forgot to declare is text. */
export function parametersOf(document: ApiDocument, { path, definition, shared }: Operation): Parameter[] {
  const inPath = placeholdersIn(path);
  const declared = [...listOf(shared.parameters), ...listOf(definition.parameters)]
    .map((parameter) => resolved(document, parameter))
    .filter((parameter): parameter is Parameter => Boolean(textOf(parameter.name) && textOf(parameter.in)))
    .filter(({ name, in: place }) => place !== 'path' || inPath.includes(name));
  const implied = inPath.map((name) => ({ name, in: 'path', schema: { type: 'string' } }));
  return [...new Map([...implied, ...declared].map((one) => [identityOf(one), one])).values()];
}

export const isJsonMedia = (type: string): boolean => /^[\w.+-]+\/([\w.+-]+\+)?json\s*(;|$)/i.test(type);

/** The schema of a parameter, which is under `content` if its value is sent as JSON. */
export const schemaOf = ({ schema, content }: Parameter): Json =>
  schema ?? objectOf(Object.values(objectOf(content))[0]).schema ?? { type: 'string' };

/** The reply to a call that worked, if the document describes one. */
export function successOf(document: ApiDocument, { definition }: Operation): JsonObject | undefined {
  const responses = objectOf(definition.responses);
  const status = ['200', '2XX', '204'].find((code) => isJsonObject(responses[code]));
  const hasOthers = Object.keys(responses).some((code) => /^[23]/.test(code));
  return status === undefined && hasOthers ? undefined : resolved(document, responses[status ?? 'default']);
}

export function jsonSchemaIn({ content }: JsonObject): Json | undefined {
  const media = Object.entries(objectOf(content)).find(([type]) => isJsonMedia(type) || type === '*/*');
  return objectOf(media?.[1]).schema;
}
