import { MissingVariableError } from '@countersign/config';
import { LastingError, type PrepareContext, type Prepared } from '@countersign/connectors';
import { InputError, messageOf, type Json, type JsonObject } from '@countersign/core';
import { ExpressionError } from '@countersign/expressions';
import { withDeadline, type Deadline } from '@countersign/process';
import { Denied, policyError, unobservable } from '@countersign/rules';
import type { Connections } from './connections.ts';

export interface StepToPrepare extends Pick<PrepareContext, 'use' | 'observations' | 'render'> {
  /** Names the step in a denial. */
  readonly where: string;
  readonly connection: string;
  readonly step: JsonObject;
}

/** The denial for whatever a connection threw. */
export function deniedBy(error: unknown, where: string, connections: Connections): Denied {
  if (error instanceof Denied) return error;
  const isLasting = error instanceof LastingError || error instanceof MissingVariableError;
  return unobservable(where, connections.scrub(messageOf(error)), isLasting);
}

/** Half of a surrogate pair has no bytes, so a target would get something other than what was shown. */
function hasLoneSurrogate(value: Json | undefined): boolean {
  if (typeof value === 'string') return /\p{Cs}/u.test(value);
  return (
    typeof value === 'object' &&
    value !== null &&
    Object.entries(value).some((entry) => entry.some(hasLoneSurrogate))
  );
}

/** Turns a step into its literal request. Only read credentials are used for that. */
export function prepareStep(connections: Connections, toPrepare: StepToPrepare): Promise<Prepared> {
  const { where, connection, step, render, use, observations } = toPrepare;
  const prepare = async (deadline: Deadline) => {
    const connector = await connections.connectorOf(connection);
    const credential = connections.credentialOf(connection, 'read');
    try {
      const prepared = await connector.prepare(step, {
        use,
        render,
        observations,
        credential,
        get signal() {
          return deadline.signal;
        },
      });
      if (hasLoneSurrogate(prepared.request))
        throw new InputError('A value in the request is not valid Unicode text.');
      return prepared;
    } catch (error) {
      const cause = connections.scrub(messageOf(error));
      if (error instanceof ExpressionError) throw new Denied(policyError(where, cause));
      throw error instanceof InputError ? new Denied({ code: 'invalid_arguments', message: cause }) : error;
    }
  };
  return withDeadline(connections.timeoutMsOf(connection), prepare).catch((error: unknown) => {
    throw deniedBy(error, where, connections);
  });
}
