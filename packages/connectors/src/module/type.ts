import { resolve } from 'node:path';
import type { ConnectorType } from '../connector.ts';
import { validateGuarantees, validateReadOnly } from '../steps.ts';
import { credentialSchema, settingsSchema, stepSchema } from './schema.ts';
import type { ModuleCredential, ModuleRequest, ModuleSettings, ModuleStep } from './schema.ts';

export const moduleType: ConnectorType<ModuleSettings, ModuleStep, ModuleRequest, ModuleCredential> = {
  settings: settingsSchema,
  credential: credentialSchema,
  step: stepSchema,
  validateStep: (step, place) => [
    ...validateGuarantees(step, place),
    ...validateReadOnly(step, 'one_page', place.use),
  ],
  readCode: async ({ path }, folder) => (await import('./code.ts')).bundle(resolve(folder, path)),
  open: async (settings, context) => (await import('./connector.ts')).openModule(settings, context),
};
