// Finds the GET that shows what a write is about to change.
import type { Json, JsonObject } from '@countersign/core';
import { bodyOf } from './body.ts';
import { boundFieldsOf, fieldsSentIn } from './bound-fields.ts';
import { objectOf, unlessBroken, type ApiDocument } from './document.ts';
import { inputOf, parameterKeys, pathTemplate, type Input } from './inputs.ts';
import { jsonSchemaIn, PLACEHOLDER, placeholdersIn, successOf } from './operations.ts';
import type { Operation, Parameter } from './operations.ts';
import { propertiesOf, typesOf } from './shape.ts';

const CHOOSES_FIELDS = /fields|select|expand|include|format/i;
const CURSOR = /more|next|cursor|token|truncated/i;

export interface Api {
  readonly document: ApiDocument;
  /** The operations that the connection can call, by `routeOf` their path. */
  readonly routes: ReadonlyMap<string, readonly Operation[]>;
  /** An operation's parameters, less those that carry the credential. */
  readonly parametersOf: (operation: Operation) => Parameter[];
}

export interface Observation {
  readonly step: JsonObject;
  /** The path of what the write touches, with the write's own placeholders. */
  readonly touched: string;
  /** Whether it reads the very path that is written, and that has an ETag. */
  readonly isSamePath: boolean;
  readonly hasTag: boolean;
}

/** The same for two paths that differ only in the names of their placeholders. */
export const routeOf = (path: string): string => path.replace(PLACEHOLDER, '{}').replace(/(?<=.)\/$/, '');

/** Splits `/orders/{id}/cancel` or `/orders/{id}:cancel` after the record. Any other path gives two empty texts. */
export function splitOffVerb(path: string): [record: string, verb: string] {
  const [, record = '', verb = ''] = /^(.*\})[/:]([^/{}]+)\/?$/s.exec(path) ?? [];
  return [record, verb];
}

const getAt = ({ routes }: Api, path: string) =>
  routes.get(routeOf(path))?.find(({ method }) => method === 'get');

const bodiesOf = (document: ApiDocument, operations: readonly Operation[]): Json[] =>
  operations.flatMap((operation) => unlessBroken(() => bodyOf(document, operation)?.schema) ?? []);

/** Whether a reply is a list, or a page of one. */
function listIn(document: ApiDocument, schema: Json | undefined) {
  const fields = propertiesOf(document, schema);
  const isList = (one: Json | undefined) => typesOf(document, one).has('array');
  const isPage = !fields.has('id') && !fields.has('name') && [...fields.values()].some(isList);
  return {
    isList: isList(schema) || isPage,
    hasCursor: isPage && [...fields.keys()].some((name) => CURSOR.test(name)),
  };
}

/**
 * Whether a POST changes the record that the GET of its path shows. It may instead add to a list. Or the API takes
 * one call by either method, and observing would then make the call.
 */
function updatesRecord(
  api: Api,
  get: Operation,
  post: Operation,
  inputs: readonly Input[],
  schema: Json | undefined,
) {
  const { document } = api;
  const isSharedInput = ({ name, in: place }: Parameter) =>
    place === 'query' && !CHOOSES_FIELDS.test(name) && inputs.some(({ field }) => field === name);
  if (listIn(document, schema).isList || api.parametersOf(get).some(isSharedInput)) return false;
  const sent = fieldsSentIn(document, bodiesOf(document, [post]));
  return (
    routeOf(post.path).endsWith('}') ||
    [...propertiesOf(document, schema).keys()].some((name) => sent.has(name))
  );
}

/** The write's inputs in the places where the GET takes them. Undefined if it needs one that the write lacks. */
function inputsForGet(api: Api, get: Operation, write: Operation, inputs: readonly Input[]) {
  const [own, theirs] = [placeholdersIn(write.path), placeholdersIn(get.path)];
  const found: Input[] = [];
  for (const parameter of api.parametersOf(get)) {
    const isInPath = parameter.in === 'path';
    const name = isInPath ? (own[theirs.indexOf(parameter.name)] ?? '') : parameter.name;
    const input = inputOf(inputs, { name, in: parameter.in });
    const isNeeded = isInPath || parameter.required === true;
    if (isNeeded && !input?.isRequired) return undefined;
    // A parameter that both take, such as a tenant, may say which record is meant.
    if (input && (isNeeded || !CHOOSES_FIELDS.test(name)))
      found.push({ ...input, field: parameter.name, parameter });
  }
  return found;
}

function lookAt(api: Api, get: Operation, write: Operation, inputs: readonly Input[], sent: readonly Json[]) {
  const { document, routes } = api;
  const reply = successOf(document, get);
  const given = inputsForGet(api, get, write, inputs);
  if (!reply || !given || bodyOf(document, get)) return undefined;
  const schema = jsonSchemaIn(reply);
  const types = Object.keys(objectOf(reply.content));
  if (schema === undefined && types.length > 0 && !types.some((type) => /json|^text\//.test(type)))
    return undefined;
  const writers = routes.get(routeOf(get.path)) ?? [];
  const bind = boundFieldsOf(document, schema, {
    sent,
    writable: bodiesOf(document, writers),
  });
  const { isList, hasCursor } = listIn(document, schema);
  return {
    schema,
    isList,
    hasTag: Object.keys(objectOf(reply.headers)).some((name) => name.toLowerCase() === 'etag'),
    step: {
      get: pathTemplate(get.path, given),
      ...parameterKeys(document, given),
      // Such a cursor cannot be followed, so a long list would deny every proposal.
      ...(hasCursor && { one_page: true }),
      ...(bind.length > 0 && { bind }),
    },
  };
}

/**
 * A write observes its own path. But a POST to a list adds to it, whatever others add meanwhile, and a path such as
 * `/orders/{id}/cancel` has nothing to read. Those observe the record that the path belongs to.
 */
export function observationFor(
  api: Api,
  write: Operation,
  inputs: readonly Input[],
): Observation | undefined {
  const { method, path } = write;
  const ownGet = getAt(api, path);
  const own =
    ownGet && unlessBroken(() => lookAt(api, ownGet, write, inputs, bodiesOf(api.document, [write])));
  if (own && (method !== 'post' || updatesRecord(api, ownGet, write, inputs, own.schema)))
    return { ...own, touched: path, isSamePath: true };

  const [parentPath, last] = splitOffVerb(path);
  const parentGet = parentPath ? getAt(api, parentPath) : undefined;
  const parent =
    parentGet &&
    unlessBroken(() => lookAt(api, parentGet, write, inputs, ownGet ? [] : [{ properties: { [last]: {} } }]));
  if (!parent || parent.isList) return undefined;
  // After a doubtful refusal of a PUT or a DELETE, an unchanged state is taken as proof. So it must show the change.
  const showsChange = parent.step.bind?.some((field) => field.replace(/[.?].*/s, '') === last);
  if ((method === 'put' || method === 'delete') && !showsChange) return undefined;
  return { ...parent, touched: ownGet ? path : parentPath, isSamePath: false };
}
