import { InputError, IntegrityError, messageOf, StoreUnavailableError } from '@countersign/core';
import { pino, type Logger } from 'pino';
import { openLogOutput } from './logger-output.ts';

export type { Logger };

/** An unexpected error's message may quote a payload, so only its kind and its place are logged. */
function describeError(error: unknown): object {
  const isOurs = [InputError, IntegrityError, StoreUnavailableError].some((kind) => error instanceof kind);
  if (isOurs) return { message: messageOf(error) };
  if (!(error instanceof Error)) return { type: typeof error };
  const frames = error.stack?.slice(error.stack.indexOf(error.message) + error.message.length).trim();
  return { type: error.name, code: 'code' in error ? error.code : undefined, frames };
}

/** JSON lines on standard error, which leaves standard output to data. */
export function createLogger(level: string, output = openLogOutput(2)): Logger {
  return pino({ level, base: { pid: process.pid }, serializers: { err: describeError } }, output);
}
