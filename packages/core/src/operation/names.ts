import { hashJson, type JsonObject } from '../values/json.ts';
import { hashedId, type Names } from '../log/names.ts';
import type { ReviewedAgent } from './review.ts';
import { foldName } from '../targets/spelling.ts';
import type { Operation } from './proposal.ts';

/**
 * The operation that a key names, then the one that it named in an unkeyed past. `agent` is null for a key
 * that the action derives, which holds across agents.
 */
export const operationIdsFor = (names: Names, agent: string | null, action: string, key: string) =>
  names.ids('operation', agent, action, key);

/** All undos of one write are one operation, which no agent's key can name. A proposal's id is public. */
export const undoOperationIdFor = (logId: string, proposalId: string): string =>
  hashedId(logId, 'operation', null, '(undo)', proposalId);

export const nextProposalId = (operationId: string, operation: Operation): string =>
  `${operationId}-${operation.length + 1}`;

/** Nothing, if the text is not a proposal id. */
export const operationIdOf = (proposalId: string): string | undefined =>
  /^([0-9a-f]{24})-[1-9]\d{0,5}$/.exec(proposalId)?.[1];

/** All spellings of a target share one hold. An unkeyed past knows only the spelling that it was sent. */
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

/** The hash to record, then the one that an unkeyed past would hold. */
export function contentHashesOf(
  names: Names,
  operationId: string,
  { action, args, expectedVersion, revises }: Content,
): [string, ...string[]] {
  const parts = [operationId, action, args, expectedVersion, revises];
  const keyed = names.hash('content', ...parts);
  return names.hasUnkeyedPast ? [keyed, hashJson(parts)] : [keyed];
}

/** The key that the target sees for the proposal after `earlier`. Only a certain failure changes it. */
export function idempotencyKeyFor(logId: string, operationId: string, earlier: Operation): string {
  // Each that was started had failed when the next was made. A late success must not change the key afterwards.
  const failures = earlier.filter((proposal) => proposal.execution).length;
  return hashJson([logId, 'idempotency', operationId, failures]).slice(0, 32);
}
