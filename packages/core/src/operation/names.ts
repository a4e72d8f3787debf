import { hashJson, type JsonObject } from '../json.ts';
import type { ReviewedAgent } from '../review.ts';
import type { Operation } from './proposal.ts';

/** Names a stream after values that must not appear in its name. */
export const hashedId = (logId: string, ...parts: unknown[]): string =>
  hashJson([logId, ...parts]).slice(0, 24);

/** `agent` is null for a key that the action derives, which holds across agents. */
export const operationIdFor = (logId: string, agent: string | null, action: string, key: string): string =>
  hashedId(logId, 'operation', agent, action, key);

/** All undos of one write are one operation, which no agent's key can name. */
export const undoOperationIdFor = (logId: string, proposalId: string): string =>
  operationIdFor(logId, null, '(undo)', proposalId);

export const nextProposalId = (operationId: string, operation: Operation): string =>
  `${operationId}-${operation.length + 1}`;

/** Nothing, if the text is not a proposal id. */
export const operationIdOf = (proposalId: string): string | undefined =>
  /^([0-9a-f]{24})-[1-9]\d{0,5}$/.exec(proposalId)?.[1];

export const targetKeyFor = (logId: string, target: string): string => hashedId(logId, 'target', target);

export const originHashOf = (logId: string, agent: ReviewedAgent, context: JsonObject): string =>
  hashedId(logId, 'origin', agent.name, agent.onBehalfOf, context);

export interface Content {
  readonly action: string;
  readonly args: JsonObject;
  readonly expectedVersion: string | null;
  readonly revises: string | null;
}

export const contentHashOf = (
  operationId: string,
  { action, args, expectedVersion, revises }: Content,
): string => hashJson([operationId, action, args, expectedVersion, revises]);

/** The key that the target sees for the proposal after `earlier`. Only a certain failure changes it. */
export function idempotencyKeyFor(logId: string, operationId: string, earlier: Operation): string {
  // Each that was started had failed when the next was made. A late success must not change the key afterwards.
  const failures = earlier.filter((proposal) => proposal.execution).length;
  return hashJson([logId, 'idempotency', operationId, failures]).slice(0, 32);
}
