import { operationIdsFor, operationStream } from '@countersign/core';
import type { Proposer } from './proposer.ts';

/** A key that was used before the log's names were keyed goes on naming the same operation. It was not normalised then. */
export async function operationNamedBy(
  { names, reader }: Proposer,
  agent: string | null,
  action: string,
  key: string,
  keyAsSent = key,
): Promise<string> {
  const [operationId] = operationIdsFor(names, agent, action, key);
  const [, formerId] = operationIdsFor(names, agent, action, keyAsSent);
  return formerId && (await reader.load(operationStream(formerId))).length > 0 ? formerId : operationId;
}
