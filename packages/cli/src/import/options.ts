import { InputError } from '@countersign/core';

export function connectionName(text: string): string {
  if (/^[A-Za-z0-9][\w.-]{0,63}$/.test(text)) return text;
  throw new InputError('--name must be up to 64 letters, digits, `_`, `.` and `-`.');
}

/** The error does not repeat the text, which may be the secret itself. */
export function variableName(text: string): string {
  if (/^[A-Za-z_]\w*$/.test(text)) return text;
  throw new InputError('--bearer takes the name of an environment variable, not its value.');
}
