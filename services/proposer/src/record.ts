import type { Trigger } from '@countersign/config';
import {
  contentHashOf,
  decide,
  digestOf,
  nextProposalId,
  operationStream,
  reachOf,
  targetKeyFor,
  type Denial,
  type Operation,
  type PartialReview,
  type Proposal,
  type Refusal,
  type Resolution,
} from '@countersign/core';
import { UNKNOWN_TARGET_TYPE } from '@countersign/resolver';
import { randomHex, signalBreakers } from '@countersign/runtime';
import type { Proposer } from './proposer.ts';
import type { Submission, Submitted } from './submission.ts';

export interface WorkedOut {
  readonly operationId: string;
  readonly earlier: Operation;
  readonly resolution: Partial<Resolution>;
  readonly denial: Denial | undefined;
}

export const contentHashIn = (
  operationId: string,
  { action, args, expectedVersion, revises }: Submission,
): string =>
  contentHashOf(operationId, {
    action,
    args,
    expectedVersion: expectedVersion ?? null,
    revises: revises ?? null,
  });

function triggersOf(
  { configuration, action, editors }: Submission,
  { denial, earlier }: WorkedOut,
): Trigger[] {
  // What a person typed is not the agent's fault.
  if (editors?.length) return [];
  const { checks = [], effect = 'read' } = configuration.actions.get(action) ?? {};
  const code = denial?.code;
  const triggers: Partial<Record<Trigger, boolean>> = {
    version_mismatch: code === 'version_mismatch',
    validation_failure:
      code === 'invalid_arguments' || (effect !== 'read' && checks.some((check) => check.else === code)),
    authorization_error: code === 'unknown_tool' || code === 'out_of_scope',
    unknown_target: denial?.detail === UNKNOWN_TARGET_TYPE,
    too_many_retries: earlier.length > 0,
  };
  return (Object.keys(triggers) as Trigger[]).filter((trigger) => triggers[trigger]);
}

/** Digests a proposal and appends it, together with its denial if it has one. */
export async function record(
  proposer: Proposer,
  submission: Submission,
  workedOut: WorkedOut,
): Promise<Submitted | Refusal> {
  const { logId, journal, world } = proposer;
  const { configuration, caller, action, args, tokenIds } = submission;
  const { source = null, editors = [], undoes = null, key = null, expectedVersion = null } = submission;
  const { operationId, earlier, resolution, denial } = workedOut;
  const { agent, context, scope } = caller;

  const proposalId = nextProposalId(operationId, earlier);
  const review: PartialReview = { proposalId, agent, context, args, source, editors, undoes, ...resolution };
  const nonce = randomHex(world);
  const reach = reachOf(logId, caller);
  const facts = {
    proposalId,
    agent: agent.name,
    action: resolution.action?.name ?? null,
    effect: resolution.action?.effect ?? null,
    connection: resolution.action?.connection ?? null,
    digest: digestOf(nonce, review),
    contentHash: contentHashIn(operationId, submission),
    originHash: reach.originHash,
    targetKeys: (resolution.targets ?? []).map((target) => targetKeyFor(logId, target)).sort(),
    tokenIds,
    configurationHash: configuration.hash,
    revises: submission.revises ?? null,
    undoes,
    traceparent: submission.traceparent ?? null,
  };
  const details = { nonce, review, action, key, expectedVersion, scope };
  const command = {
    type: 'MakeProposal',
    reach,
    earlierCount: earlier.length,
    facts,
    details,
    denial,
  } as const;
  const { state: operation, refusal } = await journal.change(operationStream(operationId), (state) =>
    decide(state, command),
  );
  if (refusal) return refusal;

  const proposal = operation.at(-1) as Proposal;
  await signalBreakers(proposer, configuration, proposal, triggersOf(submission, workedOut));
  return { operationId, operation, proposal, replayed: false };
}
