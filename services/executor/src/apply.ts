import { MissingVariableError } from '@countersign/config';
import { UnusableFileError, type Answer, type Connector, type Send } from '@countersign/connectors';
import { fail, messageOf, ok, type JsonObject, type Result } from '@countersign/core';
import type { Job } from './executor.ts';

const accessOf = ({ action }: Job): 'read' | 'write' => (action.effect === 'read' ? 'read' : 'write');

interface OpenConnection {
  readonly connector: Connector;
  readonly credential: JsonObject | undefined;
}

/**
 * Gets the connector and the credential in advance, so that nothing slow comes between the last check and the
 * request.
 */
export async function connect(job: Job): Promise<Result<OpenConnection, Answer>> {
  const { connections, action } = job;
  try {
    const credential = connections.credentialOf(action.connection, accessOf(job));
    return ok({ credential, connector: await connections.connectorOf(action.connection) });
  } catch (error) {
    const detail = connections.scrub(messageOf(error));
    if (error instanceof UnusableFileError) {
      const message = "The file that holds the connection's secret cannot be read. Nothing was sent.";
      return fail({ outcome: 'deferred', code: 'credential_missing', message, detail });
    }
    return fail(
      error instanceof MissingVariableError
        ? {
            outcome: 'failed',
            code: 'credential_missing',
            message: 'The executor has no credential for this.',
            detail,
          }
        : {
            outcome: 'failed',
            code: 'target_unreachable',
            message: 'The connection could not be opened.',
            detail,
          },
    );
  }
}

/** Never rejects: a connector that throws leaves the outcome unknown. The answer may still hold credentials. */
export async function apply(
  job: Job,
  { connector, credential }: OpenConnection,
  request: JsonObject,
  { signal, holdBack, room }: Pick<Send, 'signal' | 'holdBack' | 'room'>,
): Promise<Answer> {
  const { proposal, key } = job;
  const send = {
    agent: proposal.facts.agent,
    credential,
    signal,
    holdBack,
    room,
    key,
    writes: accessOf(job) === 'write',
    precondition: proposal.execution?.precondition,
    idempotent: (proposal.execution?.repeatableUntilMs ?? 0) > 0,
  };
  try {
    return await connector.apply(request, send);
  } catch (error) {
    return { outcome: 'unknown', message: 'The connector failed.', detail: messageOf(error) };
  }
}
