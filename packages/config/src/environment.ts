import { InputError, mapStrings, type Json } from '@countersign/core';

export type Environment = Readonly<Record<string, string | undefined>>;

const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;

export const variablesIn = (value: unknown): string[] =>
  [...JSON.stringify(value ?? null).matchAll(VARIABLE)].map(([, name = '']) => name);

/** In a connection, `${NAME}` is read from the file that this variable names, unless `NAME` itself is set. */
export const fileVariableOf = (name: string): string => `${name}_FILE`;

export class MissingVariableError extends InputError {
  constructor(readonly variable: string) {
    super(`The environment variable ${variable} is not set.`);
  }
}

/** Fills in every `${NAME}`. An empty variable counts as missing, since no credential is empty. */
export function fillVariables<Value extends Json>(value: Value, environment: Environment): Value {
  return mapStrings(value, (text) =>
    text.replace(VARIABLE, (_, name: string) => {
      const filled = environment[name];
      if (!filled) throw new MissingVariableError(name);
      return filled;
    }),
  ) as Value;
}
