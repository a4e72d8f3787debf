import type { ConnectorType } from '../connector.ts';
import { validateReadOnly, validateWriteOnly } from '../steps.ts';
import { reasonToRefuseArgument } from './arguments.ts';
import type { CommandRequest } from './request.ts';
import { credentialSchema, settingsSchema, stepSchema } from './schema.ts';
import type { CommandCredential, CommandSettings, CommandStep } from './schema.ts';

export const commandType: ConnectorType<CommandSettings, CommandStep, CommandRequest, CommandCredential> = {
  settings: settingsSchema,
  credential: credentialSchema,
  step: stepSchema,
  paths: { keys: ['files'], keepsFinalSlash: true },
  validateStep: (step, { use }) => [
    ...step.args.flatMap((template, index) => {
      const message = reasonToRefuseArgument(template);
      return message === undefined ? [] : [{ path: ['args', index], message }];
    }),
    ...validateWriteOnly(step, ['no_effect_exit_codes'], use),
    ...validateReadOnly(step, 'absent_exit_codes', use),
    ...validateReadOnly(step, 'one_page', use),
  ],
  open: async (settings, context) => (await import('./connector.ts')).openCommand(settings, context),
};
