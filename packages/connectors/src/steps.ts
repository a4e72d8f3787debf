import { parseDurationMs, type Json } from '@countersign/core';
import { durationSchema } from '@countersign/core/duration-schema';
import * as z from 'zod';
import { LastingError } from './answers.ts';
import type { BoundObservation, ConfigFault, PrepareContext, StepUse } from './connector.ts';

const DEFAULT_KEY_RETENTION = '24h';

export const jsonSchema: z.ZodType<Json> = z.json();

export const fault = (key: string, message: string): ConfigFault => ({ path: [key], message });

/** Those of `keys` that the step sets. */
export const keysIn = <Step, Key extends keyof Step>(step: Step, keys: readonly Key[]): Key[] =>
  keys.filter((key) => step[key] !== undefined);

export function validateOneOf<Step>(step: Step, verbs: readonly (keyof Step & string)[]): ConfigFault[] {
  const [first, second] = keysIn(step, verbs);
  if (first === undefined) return [{ path: [], message: `Add one of: ${verbs.join(', ')}.` }];
  return second === undefined ? [] : [fault(second, `A step does one thing. Keep ${first} or ${second}.`)];
}

export function validateWriteOnly<Step>(
  step: Step,
  keys: readonly (keyof Step & string)[],
  use: StepUse,
): ConfigFault[] {
  if (use === 'write') return [];
  return keysIn(step, keys).map((key) =>
    fault(key, `This step may only read. Use ${key} in the apply step of an action that writes.`),
  );
}

export function validateReadOnly<Step>(step: Step, key: keyof Step & string, use: StepUse): ConfigFault[] {
  return use === 'write' && step[key] !== undefined
    ? [fault(key, `A write does not take ${key}. Remove it.`)]
    : [];
}

/** Step keys by which configuration says what a target guarantees. */
export const guaranteeKeys = {
  if_match: z
    .string()
    .optional()
    .describe('The observation whose state the target must still have, or else refuse the write.'),
  idempotent: z.boolean().optional().describe('The target ignores a repeat of one idempotency key.'),
  key_retention: durationSchema
    .optional()
    .describe(`How long the target remembers a key. The default is ${DEFAULT_KEY_RETENTION}.`),
};

type Guarantees = z.infer<z.ZodObject<typeof guaranteeKeys>>;

export function validateGuarantees(
  step: Guarantees,
  { use, observations }: { use: StepUse; observations: readonly string[] },
): ConfigFault[] {
  if (use !== 'write') return validateWriteOnly(step, ['if_match', 'idempotent', 'key_retention'], use);
  const faults: ConfigFault[] = [];
  if (step.if_match !== undefined && !observations.includes(step.if_match)) {
    const fix = observations.length > 0 ? `Name one of: ${observations.join(', ')}` : 'Add it under observe';
    faults.push(fault('if_match', `No observation is called "${step.if_match}". ${fix}.`));
  }
  if (step.key_retention !== undefined && step.idempotent !== true) {
    faults.push(fault('key_retention', 'Add "idempotent: true", or remove key_retention.'));
  }
  return faults;
}

/** The members of `Prepared` that follow from a step's guarantees. */
export function guaranteesOf(
  step: Guarantees,
  { observations }: PrepareContext,
  preconditionOf: (observation: BoundObservation) => Json,
): { precondition?: Json; conditional?: true; idempotentForMs?: number } {
  const idempotence = step.idempotent && {
    idempotentForMs: parseDurationMs(step.key_retention ?? DEFAULT_KEY_RETENTION),
  };
  if (step.if_match === undefined) return { ...idempotence };
  const [observation, ...others] = observations[step.if_match] ?? [];
  if (observation === undefined || others.length > 0) {
    throw new LastingError(`if_match needs "${step.if_match}" to be observed exactly once.`);
  }
  return { conditional: true, precondition: preconditionOf(observation), ...idempotence };
}
