import {
  contentHashesOf,
  decide,
  digestOf,
  nextProposalId,
  operationStream,
  reachOf,
  targetKeysFor,
  type Denial,
  type Operation,
  type PartialReview,
  type Proposal,
  type Refusal,
  type Resolution,
} from '@countersign/core';
import { randomHex, signalBreakers } from '@countersign/runtime';
import type { Proposer } from './proposer.ts';
import type { Submission, Submitted } from './submission.ts';
import { triggersOf } from './triggers.ts';

export interface WorkedOut {
  readonly operationId: string;
  readonly earlier: Operation;
  readonly resolution: Partial<Resolution>;
  readonly denial: Denial | undefined;
}

export const contentHashesIn = (
  { names }: Proposer,
  operationId: string,
  { action, args, expectedVersion, revises }: Submission,
) =>
  contentHashesOf(names, operationId, {
    action,
    args,
    expectedVersion: expectedVersion ?? null,
    revises: revises ?? null,
  });

/** Digests a proposal and appends it, together with its denial if it has one. */
export async function record(
  proposer: Proposer,
  submission: Submission,
  workedOut: WorkedOut,
): Promise<Submitted | Refusal> {
  const { names, journal, world } = proposer;
  const { configuration, caller, action, args, tokenIds } = submission;
  const { source = null, editors = [], undoes = null, key = null, expectedVersion = null } = submission;
  const { operationId, earlier, resolution, denial } = workedOut;
  const { agent, context, scope } = caller;

  const proposalId = nextProposalId(operationId, earlier);
  const review: PartialReview = { proposalId, agent, context, args, source, editors, undoes, ...resolution };
  const nonce = randomHex(world);
  const reach = reachOf(names, caller);
  const facts = {
    proposalId,
    agent: agent.name,
    action: resolution.action?.name ?? null,
    effect: resolution.action?.effect ?? null,
    connection: resolution.action?.connection ?? null,
    digest: digestOf(nonce, review),
    contentHash: contentHashesIn(proposer, operationId, submission)[0],
    originHash: reach.originHashes[0],
    targetKeys: (resolution.targets ?? []).map((target) => targetKeysFor(names, target)[0]).sort(),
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
