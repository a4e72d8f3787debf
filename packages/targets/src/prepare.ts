import { MissingVariableError } from '@countersign/config';
import { LastingError, type PrepareContext, type Prepared } from '@countersign/connectors';
import { InputError, isJsonArray, isJsonObject, messageOf, ok } from '@countersign/core';
import type { Failure, Json, JsonObject, Result } from '@countersign/core';
import { ExpressionError } from '@countersign/expressions';
import { withDeadline, type Deadline } from '@countersign/process';
import { lookUpDenied, policyError, unobservable, type LookUpFault } from '@countersign/rules';
import type { Connections } from './connections.ts';

export interface StepToPrepare extends Pick<PrepareContext, 'use' | 'observations' | 'render'> {
  /** Names the step in a denial. */
  readonly where: string;
  readonly connection: string;
  readonly step: JsonObject;
}

/** The failure for whatever a connection threw. */
export function connectionFailure(
  error: unknown,
  where: string,
  connections: Connections,
): Failure<LookUpFault> {
  const isLasting = error instanceof LastingError || error instanceof MissingVariableError;
  return unobservable(where, connections.scrub(messageOf(error)), isLasting);
}

/** Half of a surrogate pair has no bytes, so a target would get something other than what was shown. */
function hasLoneSurrogate(value: Json | undefined): boolean {
  if (typeof value === 'string') return /\p{Cs}/u.test(value);
  if (isJsonArray(value)) return value.some(hasLoneSurrogate);
  return (
    isJsonObject(value) &&
    Object.keys(value).some((key) => hasLoneSurrogate(key) || hasLoneSurrogate(value[key]))
  );
}

const invalid = (message: string) => lookUpDenied({ code: 'invalid_arguments', message });

/** Turns a step into its literal request. Only read credentials are used for that. */
export function prepareStep(
  connections: Connections,
  toPrepare: StepToPrepare,
): Promise<Result<Prepared, LookUpFault>> {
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
      return hasLoneSurrogate(prepared.request)
        ? invalid('A value in the request is not valid Unicode text.')
        : ok(prepared);
    } catch (error) {
      const cause = connections.scrub(messageOf(error));
      if (error instanceof ExpressionError) return lookUpDenied(policyError(where, cause));
      if (error instanceof InputError) return invalid(cause);
      throw error;
    }
  };
  return withDeadline(connections.timeoutMsOf(connection), prepare).catch((error: unknown) =>
    connectionFailure(error, where, connections),
  );
}
