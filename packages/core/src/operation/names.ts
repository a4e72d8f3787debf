import { hashJson, type JsonObject } from '../values/json.ts';
import { hashedId, type Names } from '../log/names.ts';
import type { ReviewedAgent } from './review.ts';
import { foldName } from '../targets/spelling.ts';
import type { Operation } from './proposal.ts';

/**
 * The id of the operation that a key names, followed by the id that it had before the log's names were keyed. `agent`
 * is null for a key that the action derives, because all agents share that key.
 */
export const operationIdsFor = (names: Names, agent: string | null, action: string, key: string) =>
  names.ids('operation', agent, action, key);

/**
 * All undos of one write share one operation, which no agent's key can name. A proposal's id is public, so the hash
 * needs no secret.
 */
export const undoOperationIdFor = (logId: string, proposalId: string): string =>
  hashedId(logId, 'operation', null, '(undo)', proposalId);

export const nextProposalId = (operationId: string, operation: Operation): string =>
  `${operationId}-${operation.length + 1}`;

/** Undefined if the text is not a proposal id. */
export const operationIdOf = (proposalId: string): string | undefined =>
  /^([0-9a-f]{24})-[1-9]\d{0,5}$/.exec(proposalId)?.[1];

/**
 * The id of a target's hold, which all its spellings share. Second comes its id from before the log's names were
 * keyed, when each spelling had its own.
 */
export const targetKeysFor = (names: Names, target: string) =>
  [names.id('target', foldName(target)), names.formerId('target', target)] as const;

export const originHashesOf = (names: Names, agent: ReviewedAgent, context: JsonObject) =>
  names.ids('origin', agent.name, agent.onBehalfOf, context);

export interface Content {
  readonly action: string;
  readonly args: JsonObject;
  readonly expectedVersion: string | null;
  readonly revises: string | null;
}

/** The hash to record, followed by the one that was used before the log's names were keyed. */
export function contentHashesOf(
  names: Names,
  operationId: string,
  { action, args, expectedVersion, revises }: Content,
): [string, ...string[]] {
  const parts = [operationId, action, args, expectedVersion, revises];
  const keyed = names.hash('content', ...parts);
  return names.hasUnkeyedPast ? [keyed, hashJson(parts)] : [keyed];
}

/**
 * The idempotency key that the target sees for the proposal that follows `earlier`. It changes only after a write has
 * certainly failed.
 */
export function idempotencyKeyFor(logId: string, operationId: string, earlier: Operation): string {
  // A proposal can follow a started one only if that one failed, so this counts the failures. Statuses are not used,
  // because a late success must not change the key afterwards.
  const failures = earlier.filter((proposal) => proposal.execution).length;
  return hashJson([logId, 'idempotency', operationId, failures]).slice(0, 32);
}
