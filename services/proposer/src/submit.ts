import type { Action } from '@countersign/config';
import { ReplyAccount } from '@countersign/connectors';
import { classifyArrival, fail, hashCaller, ok, operationStream } from '@countersign/core';
import type { Denial, JsonObject, Operation, Refusal, Result } from '@countersign/core';
import { turnToWorkOn } from '@countersign/process';
import { checkCall, type Call, type CheckedCall } from '@countersign/rules';
import { reviewedAction } from '@countersign/targets';
import { flowOfCall } from './admission.ts';
import { findOperationId, newOperationId } from './operation-keys.ts';
import type { Proposer } from './proposer.ts';
import { contentHashesIn, record } from './record.ts';
import { normalised, type Submission, type Submitted } from './submission.ts';
import { workOut, type Precondition } from './work-out.ts';

/** How many times a submission is tried when other proposals keep getting into its operation first. */
const MAX_ROUNDS = 5;

/**
 * Records a denial in a new operation, so that a call without authority can neither use up a key nor find out whether
 * it is taken.
 */
function recordInNewOperation(proposer: Proposer, submission: Submission, denial: Denial, action?: Action) {
  const translation = action ? { action: reviewedAction(action) } : {};
  const workedOut = { operationId: newOperationId(proposer), earlier: [], translation, denial };
  return record(proposer, { ...submission, revises: undefined }, workedOut);
}

function denialOfMissingInput(submission: Submission, { action, derivedKey }: Call): Denial | undefined {
  const { operationId, key, revises, expectedVersion } = submission;
  if (action.effect !== 'read' && (operationId ?? derivedKey ?? key ?? revises) === undefined) {
    const message =
      'A write needs a `key` that names this one operation. Send the same key again when you retry.';
    return { code: 'idempotency_key_required', message };
  }
  if (typeof expectedVersion === 'string' && action.version === undefined) {
    return {
      code: 'invalid_arguments',
      message: 'This action has no version to compare `expectedVersion` with.',
    };
  }
  return undefined;
}

const HOLDS_CREDENTIAL: Denial = {
  code: 'invalid_arguments',
  message: 'This proposal holds a credential, which is never recorded.',
};

/** The submission with its credentials blanked out. Undefined if it holds none. */
function withoutCredentials({ connections }: Proposer, sent: Submission): Submission | undefined {
  const { configuration, action, args, key, source, repeats } = sent;
  const typed = { action, args, key, source, repeats };
  const scrubbed = connections.for(configuration).scrub(typed as JsonObject) as typeof typed;
  return scrubbed === typed ? undefined : { ...sent, ...scrubbed };
}

function reasonToShedLoad({ backlog }: Proposer, sent: Submission, { action }: Call): Refusal | undefined {
  // Edits and undos come from people, who may be putting right the very thing that is backed up.
  if (sent.editors?.length || sent.undoes) return undefined;
  return backlog?.refuseAt(sent.configuration.document.max_backlog, sent.caller.agent.name, action.effect);
}

const CROWDED: Refusal = {
  code: 'overloaded',
  message: 'Too many large replies from targets are being worked on. Try again shortly.',
};

/** The target's replies count against the agent's share of memory until the proposal is recorded. */
async function workOutAndRecord(
  proposer: Proposer,
  asked: Parameters<typeof workOut>[1],
  operationId: string,
  earlier: Operation,
): Promise<Result<Submitted>> {
  const { submission } = asked;
  const { configuration, caller, action } = submission;
  const replies = new ReplyAccount(`proposing ${flowOfCall(configuration, caller.agent.name, action)}`);
  try {
    const workedOut = await workOut(proposer, asked, operationId, earlier, replies);
    const mayPass =
      workedOut.denial?.code === 'observation_failed' && !('isLasting' in workedOut && workedOut.isLasting);
    // A denial would blame the target, and be replayed under this key for good.
    if (mayPass && replies.isCrowded) return fail(CROWDED);
    await turnToWorkOn((submission.weight ?? 0) + replies.weight);
    return await record(proposer, submission, workedOut);
  } finally {
    replies.release();
  }
}

/** Makes a proposal, or finds the one that this repeats. */
export async function submit(
  proposer: Proposer,
  sent: Submission,
  { precondition, checked }: { readonly precondition?: Precondition; readonly checked?: CheckedCall } = {},
): Promise<Result<Submitted>> {
  await turnToWorkOn(sent.weight ?? 0);
  const scrubbed = withoutCredentials(proposer, sent);
  await turnToWorkOn(sent.weight ?? 0);
  if (scrubbed) return recordInNewOperation(proposer, scrubbed, HOLDS_CREDENTIAL);
  const checkedCall = checked ?? checkCall(sent.configuration, sent.caller, sent);
  if (!checkedCall.ok)
    return recordInNewOperation(proposer, sent, checkedCall.reason.denial, checkedCall.reason.action);
  const call = checkedCall.value;
  const submission = normalised(sent, call);
  const missing = denialOfMissingInput(submission, call);
  if (missing) return recordInNewOperation(proposer, submission, missing, call.action);

  const operationId = submission.operationId ?? (await findOperationId(proposer, submission, call));
  const hashedCaller = hashCaller(proposer.names, submission.caller);
  const arrival = {
    caller: hashedCaller,
    contentHashes: contentHashesIn(proposer, operationId, submission),
    revises: submission.revises ?? null,
    action: call.action.name,
    undoes: sent.undoes ?? null,
  };
  for (let round = 1; ; round++) {
    const earlier = await (round === 1 ? proposer.watcher : proposer.reader).load(
      operationStream(operationId),
    );
    const classified = classifyArrival(earlier, arrival);
    if (!classified.ok) return classified;
    const { replay } = classified.value;
    if (replay) return ok({ operationId, operation: earlier, proposal: replay, replayed: true });
    const overload = reasonToShedLoad(proposer, sent, call);
    if (overload) return fail(overload);

    const recorded = await workOutAndRecord(
      proposer,
      { submission, call, precondition },
      operationId,
      earlier,
    );
    if (recorded.ok || recorded.reason.code !== 'overtaken' || round === MAX_ROUNDS) return recorded;
  }
}
