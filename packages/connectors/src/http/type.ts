import { z } from 'zod';
import { addressSchema } from '../address.ts';
import type { ConfigFault, ConnectorType } from '../connector.ts';
import { sizeSchema } from '../size.ts';
import {
  fault,
  guaranteeKeys,
  jsonSchema,
  keysIn,
  reviewGuarantees,
  reviewOneOf,
  reviewReadOnly,
  reviewWriteOnly,
} from '../steps.ts';
import { HttpAddress } from './addressing.ts';
import { credentialHeadersSchema, plainHeadersSchema } from './headers.ts';
import { METHODS, type HttpRequest } from './request.ts';
import { pathFault } from './url.ts';

const settings = z.strictObject({
  url: addressSchema.describe('The address of the API, with a base path if it has one.'),
  headers: plainHeadersSchema.optional().describe('Headers for every request. Reviewers see them.'),
  max_reply: sizeSchema.default('8MiB').describe('The largest reply that is read.'),
});

const credential = z.strictObject({
  headers: credentialHeadersSchema.describe('Headers that authenticate. They are never shown or recorded.'),
});

const path = (method: string) =>
  z.string().optional().describe(`The path to ${method}. Each expression in it is one segment.`);

const step = z.strictObject({
  get: path('GET'),
  post: path('POST'),
  put: path('PUT'),
  patch: path('PATCH'),
  delete: path('DELETE'),
  query: z
    .record(z.string(), jsonSchema)
    .optional()
    .describe('Query parameters. A list repeats its name, a map nests in brackets, and null is left out.'),
  headers: plainHeadersSchema.optional().describe('Headers for this request. Reviewers see them.'),
  body: jsonSchema.optional().describe('The body, sent as JSON.'),
  form: z.record(z.string(), jsonSchema).optional().describe('The body, sent as a URL-encoded form.'),
  numbers: z
    .array(z.string().min(1))
    .optional()
    .describe('Fields of the body whose digits are sent as a JSON number, such as a 64-bit id.'),
  one_page: z.boolean().optional().describe('The first page of a list is enough.'),
  ...guaranteeKeys,
});

export type HttpSettings = z.infer<typeof settings>;
export type HttpCredential = z.infer<typeof credential>;
export type HttpStep = z.infer<typeof step>;

function reviewBody(step: HttpStep): ConfigFault[] {
  if (step.numbers && step.body === undefined)
    return [fault('numbers', 'This names fields of body. Add a body, or remove it.')];
  const [first, second] = keysIn(step, ['body', 'form']);
  if (second !== undefined) return [fault(second, 'A request has one body. Keep body or form.')];
  if (first === undefined || step.get === undefined) return [];
  return [fault(first, 'A get has no body. Use query, or post.')];
}

const reviewPaths = (step: HttpStep): ConfigFault[] =>
  keysIn(step, METHODS).flatMap((method) => {
    const message = pathFault(step[method] ?? '');
    return message === undefined ? [] : [fault(method, message)];
  });

export const httpType: ConnectorType<HttpSettings, HttpStep, HttpRequest, HttpCredential> = {
  settings,
  credential,
  step,
  reviewStep: (step, place) => [
    ...reviewOneOf(step, METHODS),
    ...reviewWriteOnly(step, ['put', 'patch', 'delete'], place.use),
    ...reviewPaths(step),
    ...reviewBody(step),
    ...reviewReadOnly(step, 'one_page', place.use),
    ...reviewGuarantees(step, place),
  ],
  addressing: (settings, written) => new HttpAddress(settings, written),
  open: async (settings, context) => (await import('./connector.ts')).openHttp(settings, context),
};
