import { InputError, type Refusal } from '@countersign/core';
import type { z } from 'zod';

const MAX_FIELD_LENGTH = 300;

/** What is wrong with one field, for a person who filled in a form and knows nothing of the request behind it. */
export interface FieldFault {
  /** The path to the value, with dots: `scope.target`. */
  readonly field: string;
  readonly message: string;
}

export interface FieldsRefusal extends Refusal {
  readonly fields?: readonly FieldFault[];
}

/** Its message is for a developer, and its `fields` for a form. */
export class FieldsError extends InputError {
  constructor(
    message: string,
    readonly fields: readonly FieldFault[],
  ) {
    super(message);
  }
}

const figure = (bound: number | bigint) => bound.toLocaleString('en');

function plainSentence(issue: z.core.$ZodIssue): string {
  if (issue.code === 'unrecognized_keys')
    return 'This form has a field that is no longer taken. Reload the page.';
  if (issue.input === undefined || issue.input === '')
    return issue.code === 'invalid_value' ? 'Choose one of these.' : 'Fill this in.';
  if (issue.code === 'too_big' && issue.origin === 'string')
    return `Use at most ${figure(issue.maximum)} characters.`;
  if (issue.code === 'too_small' && issue.origin === 'string')
    return `Use at least ${figure(issue.minimum)} characters.`;
  if (issue.code === 'invalid_value') return 'Choose one of these.';
  // Our own rules are worded to follow the name of their field. Zod's are not, and are for developers.
  return issue.message.startsWith('must ')
    ? `This ${issue.message.replace(/\.?$/, '.')}`
    : 'This cannot be used here. Check what you typed.';
}

/** The first fault of each field. */
export function findFieldFaults(schema: z.ZodType, value: unknown, limit: number): FieldFault[] {
  const faults = new Map<string, string>();
  for (const issue of schema.safeParse(value, { reportInput: true }).error?.issues.slice(0, limit) ?? []) {
    const field = issue.path.join('.').slice(0, MAX_FIELD_LENGTH);
    if (!faults.has(field)) faults.set(field, plainSentence(issue));
  }
  return Array.from(faults, ([field, message]) => ({ field, message }));
}
