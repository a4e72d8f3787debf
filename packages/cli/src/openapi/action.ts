import { CONNECTOR_TYPES } from '@countersign/connectors';
import type { JsonObject } from '@countersign/core';
import { fitSchema } from '../import/fit-schema.ts';
import { bodyOf } from './body.ts';
import { objectOf, textOf, Undraftable, type ApiDocument } from './document.ts';
import { bodyKeys, canSetHeader, inputsOf, parameterKeys, pathTemplate, type Input } from './inputs.ts';
import { observationFor, type Api, type Observation } from './observation.ts';
import { schemaOf, type Operation, type Parameter } from './operations.ts';
import { shortened, writeSchemas } from './schemas.ts';
import { shapeOf } from './shape.ts';

const MAX_DESCRIPTION_CHARS = 500;
const KEY_CHARS = 32;
const KEY_HEADER = /^([\w-]*idempoten(cy|ce|t)[-_]?(key|token|id)|paypal-request-id)$/i;
const PAGING =
  /^\$?(page|per_?page|page_?(size|token)|limit|offset|cursor|skip|top|(starting_)?after|max_?results)$/i;
/** An id of 2^53 or more reaches the agent as text, and must be taken back as such. */
const LONG_ID = { type: ['integer', 'string'], pattern: '^[1-9][0-9]{15,18}$' };

export interface DraftAction {
  readonly definition: JsonObject & { readonly effect: string };
  /** What was changed in its schema. */
  readonly notes: readonly string[];
  /** What else its reviewer should know. */
  readonly remarks: readonly string[];
}

const isHeader = (pattern: RegExp) => (parameter: Parameter) =>
  parameter.in === 'header' && pattern.test(parameter.name);

function idempotenceOf(document: ApiDocument, header: Parameter | undefined): JsonObject | undefined {
  if (!header) return undefined;
  const { format, maxLength } = shapeOf(document, schemaOf(header)).keywords;
  if (typeof maxLength === 'number' && maxLength < KEY_CHARS) return undefined;
  return {
    idempotent: true,
    ...(canSetHeader(header.name) && { key_header: header.name }),
    ...(format === 'uuid' && { key_format: 'uuid' }),
  };
}

function conditionOf(header: Parameter | undefined, observation: Observation | undefined): JsonObject {
  const isRequired = header?.required === true;
  if (header && observation?.isSamePath && (isRequired || observation.hasTag)) return { if_match: 'current' };
  if (isRequired) throw new Undraftable('It needs If-Match, and no GET of its path gives the ETag.');
  return {};
}

function isLongId(document: ApiDocument, { field = '', schema }: Input): boolean {
  const { type, format, maximum, enum: listed } = shapeOf(document, schema).keywords;
  return (
    type === 'integer' &&
    format === 'int64' &&
    !(maximum ?? listed) &&
    /^([\w-]*[_-]id|\w*Id|id)$/.test(field)
  );
}

/** An argument's name can hold only ASCII, so it may have lost what told the agent its meaning. */
function withOwnName({ field = '' }: Input, schema: JsonObject): JsonObject {
  if (!/(?![A-Za-z])\p{L}/u.test(field)) return schema;
  const said = `The API calls this ${JSON.stringify(shortened(field, MAX_DESCRIPTION_CHARS))}.`;
  return { ...schema, description: `${said} ${textOf(schema.description) ?? ''}`.trim() };
}

function argumentsOf(document: ApiDocument, inputs: readonly Input[], maxChars: number) {
  const { properties, isCut } = writeSchemas(document, inputs, maxChars);
  const required = inputs.filter(({ isRequired }) => isRequired).map(({ name }) => name);
  const longIds = inputs.filter((input) => isLongId(document, input));
  const fitted = fitSchema({
    type: 'object',
    ...(required.length > 0 && { required }),
    properties: {
      ...Object.fromEntries(
        inputs.map((input) => [input.name, withOwnName(input, objectOf(properties[input.name]))]),
      ),
      ...Object.fromEntries(longIds.map(({ name }) => [name, { ...properties[name], ...LONG_ID }])),
    },
  });
  if (!fitted.ok) throw new Undraftable(`Its schema cannot be used: ${fitted.reason}`);
  const { schema, notes } = fitted.value;
  const cut = isCut
    ? ['Parts of its schema are too large or contain themselves, and are left to the API to check.']
    : [];
  const numbers = longIds.flatMap(({ place, isJson, field = '' }) =>
    place === 'body' && isJson ? field : [],
  );
  return { args: schema, notes: [...cut, ...notes], numbers };
}

function descriptionOf({ definition: { summary, description, deprecated } }: Operation): string | undefined {
  const [title, text] = [summary, description].map((part) => shortened(part, MAX_DESCRIPTION_CHARS));
  const heading = title && text?.startsWith(title) ? undefined : title?.replace(/(?<![.!?…])$/, '.');
  return [deprecated === true && 'Deprecated.', heading, text].filter(Boolean).join(' ') || undefined;
}

function refuseUnsendable(step: JsonObject, use: 'read' | 'write', observations: readonly string[]): void {
  const [fault] = CONNECTOR_TYPES.http?.validateStep(step, { use, settings: {}, observations }) ?? [];
  if (fault) throw new Undraftable(`Its request cannot be sent. ${fault.message}`);
}

function remarksOn({ definition }: Operation, observation: Observation | undefined): string[] {
  const { bind, one_page } = observation?.step ?? {};
  return [
    !observation &&
      'No `observe` yet: reviewers see no state, and a change made while it waits goes unnoticed.',
    observation && !bind && 'The whole reply is bound. If a field of it moves by itself, add `bind`.',
    one_page && 'Only the first page of the list is observed. Do not write a check that needs all of it.',
    '202' in objectOf(definition.responses) &&
      'It may answer 202, which leaves the write unknown. Add `reconcile`, or `done_when: status == 202`.',
  ].filter((remark) => typeof remark === 'string');
}

/** Throws `Undraftable` with the reason, if the operation cannot become an action. */
export function draftAction(
  api: Api,
  operation: Operation,
  connection: string,
  maxSchemaChars: number,
): DraftAction {
  const { document } = api;
  const { method, path } = operation;
  if (['head', 'options', 'trace'].includes(method))
    throw new Undraftable(`The http connector does not send ${method.toUpperCase()}.`);
  const isRead = method === 'get';
  const parameters = api.parametersOf(operation);
  const keyHeader = isRead ? undefined : parameters.find(isHeader(KEY_HEADER));
  const idempotence = idempotenceOf(document, keyHeader);
  const body = bodyOf(document, operation);
  const inputs = inputsOf(
    document,
    parameters.filter((one) => !idempotence || one !== keyHeader),
    body,
  );
  const { args, notes, numbers } = argumentsOf(document, inputs, maxSchemaChars);
  const request = {
    [method]: pathTemplate(path, inputs),
    ...parameterKeys(document, inputs, body?.contentType),
    ...(body && bodyKeys(document, inputs, body)),
    ...(numbers.length > 0 && { numbers }),
  };
  const observation = isRead ? undefined : observationFor(api, operation, inputs);
  const choosesPage = inputs.some(({ place, field = '' }) => place === 'query' && PAGING.test(field));
  const apply = isRead
    ? { ...request, ...(choosesPage && { one_page: true }) }
    : { ...request, ...conditionOf(parameters.find(isHeader(/^if-match$/i)), observation), ...idempotence };
  refuseUnsendable(apply, isRead ? 'read' : 'write', observation ? ['current'] : []);
  const touched = (observation?.touched ?? path).replace(/\?.*/s, '');
  const description = descriptionOf(operation);
  return {
    definition: {
      ...(description && { description }),
      effect: isRead ? 'read' : 'irreversible',
      connection,
      args,
      target: connection + pathTemplate(touched, inputs).replace(/\/+$/, ''),
      ...(observation && { observe: { current: observation.step } }),
      apply,
      ...(!isRead && { recovery: { owner: 'operator', instructions: 'Reverse it by hand at the target.' } }),
    },
    notes,
    remarks: [`${method.toUpperCase()} ${path}`, ...(isRead ? [] : remarksOn(operation, observation))],
  };
}
