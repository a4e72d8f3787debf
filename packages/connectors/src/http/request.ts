import { InputError, isJsonObject, type Json, type JsonObject } from '@countersign/core';
import type { Renderer } from '@countersign/expressions';
import { LastingError } from '../answers.ts';
import type { BoundObservation, PrepareContext } from '../connector.ts';
import { keysIn } from '../steps.ts';
import { encodeText } from './charset.ts';
import { encodeFields, refuseFlatClashes, type Styles } from './fields.ts';
import { isHeaderValue, type Headers } from './headers.ts';
import { findNumbersIn, stringifyWithNumbers } from './numbers.ts';
import type { HttpStep } from './schema.ts';
import { encodePath, MAX_URL_LENGTH } from './url.ts';

export const METHODS = ['get', 'post', 'put', 'patch', 'delete'] as const;

const FORM = 'application/x-www-form-urlencoded';
/** A weak ETag never satisfies If-Match, and `*` or a list would be satisfied by other states. */
const USABLE_ETAG = /^("[\x21\x23-\x7e]*"|[\w.:+=-]+)$/;

export type HttpRequest = {
  readonly method: string;
  readonly url: string;
  readonly headers?: Headers;
  readonly body?: Json;
  /** JSON Pointers to the strings of `body` that are sent as numbers. */
  readonly numbers?: readonly string[];
  /** How the fields of a form are encoded. */
  readonly styles?: Styles;
  readonly one_page?: boolean;
};

type Rendering = Pick<PrepareContext, 'render' | 'observations'>;

export const isJsonType = (contentType: string): boolean => /^[^;]*[/+]json\s*(;|$)/i.test(contentType);

/** Undefined if the template is an optional field that was not given. */
const renderIfGiven = (template: Json, render: Renderer): Json | undefined =>
  (render.value([template]) as readonly Json[])[0];

function renderFields(
  template: Json,
  styles: Styles = {},
  render: Renderer,
  inPath: string[] = [],
): JsonObject {
  const fields = renderIfGiven(template, render) ?? {};
  if (!isJsonObject(fields)) throw new InputError('A form must be a map of fields.');
  refuseFlatClashes(fields, styles, [...Object.keys(isJsonObject(template) ? template : fields), ...inPath]);
  return fields;
}

function renderHeaders(templates: Headers, render: Renderer): Headers {
  return Object.fromEntries(
    Object.entries(templates).flatMap(([name, template]) => {
      if (renderIfGiven(template, render) === undefined) return [];
      const value = render.text(template);
      if (!isHeaderValue(value)) {
        throw new InputError(`The ${name} header may hold only printable ASCII, on one line.`);
      }
      return [[name.toLowerCase(), value]];
    }),
  );
}

/** Gives the 32 digits of a key the version and variant of a random UUID, which strict targets look for. */
const asUuid = (key: string) => key.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12})$/, '$1-$2-4$3-8$4-$5');

/** The key, if the step wants it elsewhere or otherwise than every write carries it. */
function renderKeyHeader({ key_header, key_format }: HttpStep, render: Renderer): Headers {
  if ((key_header ?? key_format) === undefined) return {};
  const key = render.text('{{ key }}');
  return { [key_header?.toLowerCase() ?? 'idempotency-key']: key_format === 'uuid' ? asUuid(key) : key };
}

function renderQuery({ query, query_styles }: HttpStep, path: string, render: Renderer): string {
  if (!query) return '';
  const inPath = [...new URLSearchParams(path.replace(/^[^?]*/, '')).keys()];
  return encodeFields(renderFields(query, query_styles, render, inPath), query_styles);
}

function renderUrl(base: string, template: string, step: HttpStep, render: Renderer): string {
  const path = encodePath(render.parts(template));
  const query = renderQuery(step, path, render);
  const url = base + path + (query && (path.includes('?') ? '&' : '?') + query);
  if (url.length > MAX_URL_LENGTH) {
    throw new InputError(`The arguments make a URL of more than ${MAX_URL_LENGTH} characters.`);
  }
  return url;
}

function renderBody(
  step: HttpStep,
  { render, observations }: Rendering,
): Pick<HttpRequest, 'body' | 'numbers' | 'styles'> {
  const { form, form_styles: styles } = step;
  if (form !== undefined) return { body: renderFields(form, styles, render), ...(styles && { styles }) };
  const body = step.body === undefined ? undefined : renderIfGiven(step.body, render);
  if (body === undefined) return {};
  const observed = Object.values(observations).flatMap((made) =>
    made.flatMap((observation) => observation.longNumbers ?? []),
  );
  const numbers = findNumbersIn(body, step.numbers ?? [], observed);
  return numbers.length > 0 ? { body, numbers } : { body };
}

export function renderRequest(
  step: HttpStep,
  rendering: Rendering,
  connection: { base: string; headers: Headers },
): HttpRequest {
  const [method] = keysIn(step, METHODS);
  if (method === undefined) throw new Error('The step names no method.');
  const headers = {
    ...connection.headers,
    ...renderHeaders(step.headers ?? {}, rendering.render),
    ...renderKeyHeader(step, rendering.render),
    ...(step.form && { 'content-type': FORM }),
  };
  const request = {
    method: method.toUpperCase(),
    url: renderUrl(connection.base, step[method] ?? '', step, rendering.render),
    ...(Object.keys(headers).length > 0 && { headers }),
    ...renderBody(step, rendering),
    ...(step.one_page && { one_page: true }),
  };
  // Reviewers see the body unencoded. Encoding it now refuses a body that could not be sent, before they are
  // asked.
  if (headers['content-type'] !== undefined) encodeBody(request);
  return request;
}

/** The body as it is sent. Under a content type other than JSON, text goes as it is. */
export function encodeBody({
  headers,
  body,
  numbers,
  styles,
}: HttpRequest): { type: string; bytes: Buffer } | undefined {
  if (body === undefined) return undefined;
  const type = headers?.['content-type'] ?? 'application/json';
  if (type === FORM && isJsonObject(body)) return { type, bytes: Buffer.from(encodeFields(body, styles)) };
  const text = typeof body === 'string' && !isJsonType(type) ? body : stringifyWithNumbers(body, numbers);
  return { type, bytes: encodeText(text, type) };
}

/** The header that makes the target refuse a write unless its state is the observed one. */
export function conditionFor({ value, tag }: BoundObservation): Headers {
  if (tag === undefined && value === null) return { 'if-none-match': '*' };
  if (tag !== undefined && USABLE_ETAG.test(tag)) return { 'if-match': tag };
  throw new LastingError('if_match needs a strong ETag, and the target gave none with that observation.');
}
