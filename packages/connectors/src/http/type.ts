import { ACCESS_RULES } from '../access/checks.ts';
import type { ConfigFault, ConnectorType } from '../connector.ts';
import { CONCURRENT_CALLS } from '../limits.ts';
import {
  fault,
  keysIn,
  validateGuarantees,
  validateOneOf,
  validateReadOnly,
  validateWriteOnly,
} from '../steps.ts';
import { HttpAddress } from './addressing.ts';
import { plainHeadersSchema } from './headers.ts';
import { METHODS, type HttpRequest } from './request.ts';
import { credentialSchema, settingsSchema, stepSchema } from './schema.ts';
import type { HttpCredential, HttpSettings, HttpStep } from './schema.ts';
import { reasonToRefusePath } from './url.ts';

function validateBody(step: HttpStep): ConfigFault[] {
  if (step.numbers && step.body === undefined)
    return [fault('numbers', 'This names fields of body. Add a body, or remove it.')];
  const [first, second] = keysIn(step, ['body', 'form']);
  if (second !== undefined) return [fault(second, 'A request has one body. Keep body or form.')];
  if (first === undefined || step.get === undefined) return [];
  return [fault(first, 'A get has no body. Use query, or post.')];
}

const validateStyles = (step: HttpStep): ConfigFault[] =>
  (['query', 'form'] as const).flatMap((place) => {
    const fields = step[place] ?? {};
    return Object.keys(step[`${place}_styles`] ?? {})
      .filter((name) => typeof fields !== 'string' && !Object.hasOwn(fields, name))
      .map((name) => ({ path: [`${place}_styles`, name], message: `${place} has no field "${name}".` }));
  });

function validateKeyHeader({ key_header: name }: HttpStep): ConfigFault[] {
  const issues = name === undefined ? [] : plainHeadersSchema.safeParse({ [name]: '' }).error?.issues;
  return (issues ?? []).map(({ message }) => fault('key_header', message));
}

const validatePaths = (step: HttpStep): ConfigFault[] =>
  keysIn(step, METHODS).flatMap((method) => {
    const message = reasonToRefusePath(step[method] ?? '');
    return message === undefined ? [] : [fault(method, message)];
  });

export const httpType: ConnectorType<HttpSettings, HttpStep, HttpRequest, HttpCredential> = {
  settings: settingsSchema,
  credential: credentialSchema,
  step: stepSchema,
  access: ACCESS_RULES,
  validateStep: (step, place) => [
    ...validateOneOf(step, METHODS),
    ...validateWriteOnly(step, ['put', 'patch', 'delete', 'key_header', 'key_format'], place.use),
    ...validatePaths(step),
    ...validateBody(step),
    ...validateStyles(step),
    ...validateKeyHeader(step),
    ...validateReadOnly(step, 'one_page', place.use),
    ...validateGuarantees(step, place),
  ],
  concurrentWrites: CONCURRENT_CALLS.http,
  addressing: (settings, written) => new HttpAddress(settings, written),
  open: async (settings, context) => (await import('./connector.ts')).openHttp(settings, context),
};
