import {
  InputError,
  IntegrityError,
  LostEventsError,
  messageOf,
  StoreUnavailableError,
} from '@countersign/core';
import { LRUCache } from 'lru-cache';
import { levels, pino, type Logger, type LoggerOptions } from 'pino';
import { openLogOutput } from './logger-output.ts';

export type { Logger };

const MAX_REMEMBERED_DAMAGE = 10_000;

/** An unexpected error's message may quote a payload, so only its kind and its place are logged. */
function describeError(error: unknown): object {
  const isOurs = [InputError, IntegrityError, StoreUnavailableError].some((kind) => error instanceof kind);
  if (isOurs) return { message: messageOf(error) };
  if (!(error instanceof Error)) return { type: typeof error };
  const frames = error.stack?.slice(error.stack.indexOf(error.message) + error.message.length).trim();
  return { type: error.name, code: 'code' in error ? error.code : undefined, frames };
}

/** Damage does not heal, so loops, the sweep and requests meet it again and again. Only the first line about it is kept. */
function onceForEachDamage(): LoggerOptions['hooks'] {
  const logged = new LRUCache<string, true>({ max: MAX_REMEMBERED_DAMAGE });
  return {
    logMethod(args, write, level) {
      const { err } = Object(args[0]) as { err?: unknown };
      if (err instanceof IntegrityError && level === levels.values.error) {
        const damage = err instanceof LostEventsError ? err.message : err.stream;
        if (logged.get(damage)) return;
        logged.set(damage, true);
      }
      write.apply(this, args);
    },
  };
}

/** JSON lines on standard error, which leaves standard output to data. */
export function createLogger(level: string, output = openLogOutput(2)): Logger {
  const serializers = { err: describeError };
  return pino({ level, base: { pid: process.pid }, serializers, hooks: onceForEachDamage() }, output);
}
