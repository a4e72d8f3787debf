import { NO_CONNECTION } from '@countersign/config';
import { signalBreakers } from '@countersign/containment';
import {
  contentHashesOf,
  decide,
  digestOf,
  nextProposalId,
  ok,
  operationStream,
  hashCaller,
  performerOf,
  targetKeysFor,
} from '@countersign/core';
import type {
  Denial,
  JsonObject,
  Operation,
  PartialReview,
  Proposal,
  Translation,
  Requirement,
  Result,
} from '@countersign/core';
import { randomHex } from '@countersign/process';
import type { Proposer } from './proposer.ts';
import type { Submission, Submitted } from './submission.ts';
import { triggersOf } from './triggers.ts';

export interface WorkedOut {
  readonly operationId: string;
  readonly earlier: Operation;
  readonly translation: Partial<Translation>;
  readonly denial: Denial | undefined;
  /** Asking the target again would meet the same denial. */
  readonly isLasting?: boolean;
  readonly overBudget?: readonly Requirement[];
  readonly plan?: PartialReview['plan'];
}

/** Its target could not be read, for a reason that may pass. */
export const mayYetBeObserved = ({ denial, isLasting }: WorkedOut): boolean =>
  denial?.code === 'observation_failed' && !isLasting;

function hashesOver({ names }: Proposer, operationId: string, submission: Submission, args: JsonObject) {
  const { action, expectedVersion = null, revises = null } = submission;
  return contentHashesOf(names, operationId, { action, args, expectedVersion, revises });
}

const sentHashesIn = (proposer: Proposer, operationId: string, submission: Submission): string[] =>
  submission.sentArgs ? hashesOver(proposer, operationId, submission, submission.sentArgs) : [];

/** Every hash under which an earlier proposal of this content may have been recorded. */
export const contentHashesIn = (
  proposer: Proposer,
  operationId: string,
  submission: Submission,
): string[] => [
  ...hashesOver(proposer, operationId, submission, submission.args),
  ...sentHashesIn(proposer, operationId, submission),
];

export function reviewOf(
  submission: Submission,
  { operationId, earlier, translation, overBudget = [], plan }: WorkedOut,
): PartialReview {
  const { caller, args, source = null, editors = [], undoes = null, keptRequirements = [] } = submission;
  const { agent, context } = caller;
  const proposalId = nextProposalId(operationId, earlier);
  const kept = keptRequirements.length > 0 && { keptRequirements };
  const passed = overBudget.length > 0 && { overBudget };
  const planned = plan ? { plan } : submission.step && { step: submission.step };
  return {
    proposalId,
    agent,
    context,
    args,
    source,
    editors,
    undoes,
    ...kept,
    ...passed,
    ...planned,
    ...translation,
  };
}

/** Digests a proposal and appends it, together with its denial if it has one. */
export async function record(
  proposer: Proposer,
  submission: Submission,
  workedOut: WorkedOut,
): Promise<Result<Submitted>> {
  const { names, journal, world } = proposer;
  const { configuration, caller, action, args, tokenIds, repeats } = submission;
  const { undoes = null, key = null, expectedVersion = null, step, undoneFor } = submission;
  const { operationId, earlier, translation, denial, plan } = workedOut;
  const { agent, scope } = caller;

  const review = reviewOf(submission, workedOut);
  const nonce = randomHex(world);
  const hashedCaller = hashCaller(names, caller);
  const [sentHash] = sentHashesIn(proposer, operationId, submission);
  const { name = '', connection = NO_CONNECTION } = translation.action ?? {};
  const performedBy = performerOf(configuration.actions.get(name) ?? {});
  const facts = {
    proposalId: review.proposalId,
    agent: agent.name,
    action: translation.action?.name ?? null,
    effect: translation.action?.effect ?? null,
    connection: connection === NO_CONNECTION ? null : connection,
    ...(performedBy !== 'executor' && { performedBy }),
    digest: digestOf(nonce, review),
    contentHash: hashesOver(proposer, operationId, submission, args)[0],
    ...(sentHash && { sentHash }),
    originHash: hashedCaller.originHashes[0],
    targetKeys: (translation.targets ?? []).map((target) => targetKeysFor(names, target)[0]).sort(),
    tokenIds,
    configurationHash: configuration.hash,
    revises: submission.revises ?? null,
    undoes,
    ...(plan && { plan: { actions: plan.steps.map((one) => one.review.action?.name ?? null) } }),
    ...(step && { step: { planId: step.planId, index: step.index } }),
    ...(undoneFor !== undefined && { undoneFor }),
  };
  const details = {
    nonce,
    review,
    action,
    key,
    expectedVersion,
    scope,
    ...(submission.traceparent && { traceparent: submission.traceparent }),
    ...(submission.isHeld && { madeByHeldCall: true as const }),
    ...(repeats && { keyless: { run: repeats.run ?? null } }),
  };
  const command = {
    type: 'MakeProposal',
    caller: hashedCaller,
    earlierCount: earlier.length,
    facts,
    details,
    denial,
    mustSupersede: submission.mustSupersede,
    replaces: submission.wasPreviewed ? earlier.at(-1) : undefined,
  } as const;
  // If policy cannot judge now, the proposal is recorded alone. Policy is then woken, and reports what is wrong.
  const verdict = denial ? undefined : await proposer.verdictStep?.().catch(() => undefined);
  const changed = await journal.change(
    operationStream(operationId),
    (state) => decide(state, command),
    verdict,
  );
  if (!changed.ok) return changed;

  const operation = changed.value;
  const proposal = operation.at(-1) as Proposal;
  if (!plan) await signalBreakers(proposer, configuration, proposal, triggersOf(submission, workedOut));
  return ok({ operationId, operation, proposal, replayed: false });
}
