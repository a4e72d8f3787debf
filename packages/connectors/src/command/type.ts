import type { ConfigFault, ConnectorType, StepUse } from '../connector.ts';
import { fault, validateReadOnly, validateWriteOnly } from '../steps.ts';
import { reasonToRefuseArgument } from './arguments.ts';
import type { CommandRequest } from './request.ts';
import { credentialSchema, settingsSchema, stepSchema } from './schema.ts';
import type { CommandCredential, CommandSettings, CommandStep } from './schema.ts';

function validateExitCodes(step: CommandStep, use: StepUse): ConfigFault[] {
  const results = step.result_exit_codes;
  // A program that failed must never pass for one that has found the write.
  if (results !== undefined && use === 'reconcile')
    return [fault('result_exit_codes', 'reconcile does not take result_exit_codes. Use absent_exit_codes.')];
  return (['absent_exit_codes', 'no_effect_exit_codes'] as const).flatMap((key) => {
    const shared = step[key]?.find((code) => Array.isArray(results) && results.includes(code));
    return shared === undefined
      ? []
      : [fault(key, `${shared} is also in result_exit_codes. Keep it in one list.`)];
  });
}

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
    ...validateExitCodes(step, use),
    ...validateWriteOnly(step, ['no_effect_exit_codes'], use),
    ...validateReadOnly(step, 'absent_exit_codes', use),
    ...validateReadOnly(step, 'one_page', use),
  ],
  open: async (settings, context) => (await import('./connector.ts')).openCommand(settings, context),
};
