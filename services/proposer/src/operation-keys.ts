import type { Call } from '@countersign/rules';
import { hashedId, operationIdOf, operationIdsFor, operationStream } from '@countersign/core';
import type { Proposer } from './proposer.ts';
import type { Submission } from './submission.ts';

/**
 * The id of the operation that a key names. A key that was used before the log's names were keyed still names its old
 * operation. Keys were not normalised then, so that one is looked up by `keyAsSent`.
 */
export async function operationNamedBy(
  { names, watcher }: Proposer,
  agent: string | null,
  action: string,
  key: string,
  keyAsSent = key,
): Promise<string> {
  const [operationId] = operationIdsFor(names, agent, action, key);
  const [, formerId] = operationIdsFor(names, agent, action, keyAsSent);
  return formerId && (await watcher.load(operationStream(formerId))).length > 0 ? formerId : operationId;
}

export const newOperationId = ({ logId, world }: Proposer) => hashedId(logId, world.randomUuid());

/** The operation that a derived key, the caller's key or `revises` names, or else a new one. */
export async function findOperationId(
  proposer: Proposer,
  { caller, key, revises }: Submission,
  { action, derivedKey, keyAsSent }: Call,
): Promise<string> {
  if (derivedKey !== undefined) return operationNamedBy(proposer, null, action.name, derivedKey, keyAsSent);
  if (typeof key === 'string') return operationNamedBy(proposer, caller.agent.name, action.name, key);
  return operationIdOf(revises ?? '') ?? newOperationId(proposer);
}
