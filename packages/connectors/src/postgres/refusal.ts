import { messageOf, type JsonObject } from '@countersign/core';
import pg from 'pg';
import { failed, LastingError, notSent } from '../answers.ts';
import type { Answer } from '../connector.ts';
import { isTlsFault } from '../network.ts';
import { withoutAddresses } from '../reasons.ts';
import { MissingCredentialError } from './database.ts';
import { UnusableRowsError } from './rows.ts';

/** A serialization failure or a deadlock: rolled back, and worth another try. */
export const CONFLICT = /^40(001|P01)$/;
/** A lock that could not be taken, or a time-out. */
const BUSY = /^(55P03|57014|25P0[34])$/;
/** A lost connection, a lack of resources, a restart. */
const UNAVAILABLE = /^(08(?!P01)|53|57P)/;
const UNAUTHORIZED = /^(28|42501)/;
const NO_SUCH_DATABASE = '3D000';
/** Constraints, names and rights. These messages name what is in the schema, and no value. */
const NAMES_ONLY = /^(21|23|25|42|44)/;
const BAD_VALUE = /^22/;

const UNUSABLE = 'The database cannot be used as it is set up. Nothing was changed.';

/** What the agent may read. DETAIL quotes whole rows, and a bad value may have come from one. */
function reasonOf({ code = '', message, routine }: pg.DatabaseError): string | undefined {
  if (routine === 'exec_stmt_raise') return withoutAddresses(message);
  if (BAD_VALUE.test(code)) return message.replace(/["«»„“「].*["«»“”」]/s, '…').split(': ', 1)[0];
  return NAMES_ONLY.test(code) ? message : undefined;
}

function resultOf(error: pg.DatabaseError): JsonObject {
  const { code: sqlstate, constraint, column } = error;
  const members = Object.entries({ sqlstate, reason: reasonOf(error), constraint, column });
  return Object.fromEntries(members.filter((member): member is [string, string] => member[1] !== undefined));
}

function answerToServerError(error: pg.DatabaseError): Answer {
  const state = error.code ?? '';
  if (UNAVAILABLE.test(state)) return notSent('The database did not answer. Nothing was changed.');
  if (CONFLICT.test(state) || BUSY.test(state)) {
    return notSent(`The database was busy (SQLSTATE ${state}). Nothing was changed.`, 'target_error');
  }
  if (state === NO_SUCH_DATABASE) return failed('target_unreachable', UNUSABLE);
  const code = UNAUTHORIZED.test(state) ? 'target_unauthorized' : 'target_refused';
  return {
    ...failed(code, `The database refused the statement (SQLSTATE ${state}).`),
    result: resultOf(error),
  };
}

/** The driver gives these two faults no code. */
const isLasting = (error: unknown): boolean =>
  error instanceof MissingCredentialError ||
  isTlsFault(error) ||
  /^SASL:|does not support SSL/.test(messageOf(error));

/** For an error after which nothing was committed. */
export function answerToError(error: unknown): Answer {
  if (error instanceof UnusableRowsError) return failed('target_refused', error.message);
  const detail = messageOf(error);
  if (error instanceof pg.DatabaseError) return { ...answerToServerError(error), detail };
  if (isLasting(error)) return { ...failed('target_unreachable', UNUSABLE), detail };
  return { ...notSent('The database did not answer. Nothing was changed.'), detail };
}

/** Rethrows the error of a look-up, as a `LastingError` if trying again cannot help. */
export function rethrowLookUpError(error: unknown): never {
  throw answerToError(error).outcome === 'failed'
    ? new LastingError(messageOf(error), { cause: error })
    : error;
}
