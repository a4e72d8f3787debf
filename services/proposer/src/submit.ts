import type { Action } from '@countersign/config';
import { ReplyAccount } from '@countersign/connectors';
import { fail, ok } from '@countersign/core';
import type { Denial, JsonObject, Refusal, Result } from '@countersign/core';
import { turnToWorkOn } from '@countersign/process';
import { checkCall, type Call, type CheckedCall } from '@countersign/rules';
import { reviewedAction } from '@countersign/targets';
import { flowOfCall } from './admission.ts';
import { replayOrMake } from './arrive.ts';
import { findOperationId, newOperationId } from './operation-keys.ts';
import type { Proposer } from './proposer.ts';
import { mayYetBeObserved, record, type WorkedOut } from './record.ts';
import { normalised, type Submission, type Submitted } from './submission.ts';
import { workOut, type InPlan, type Precondition } from './work-out.ts';

interface DeniedSubmission {
  readonly submission: Submission;
  readonly denial: Denial;
  readonly action?: Action;
}

/**
 * Records a denial in a new operation, so that a call without authority can neither use up a key nor find out whether
 * it is taken.
 */
function recordInNewOperation(proposer: Proposer, { submission, denial, action }: DeniedSubmission) {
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
export function withoutCredentials({ connections }: Proposer, sent: Submission): Submission | undefined {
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

/** A submission that has passed the checks which need no target, with its arguments normalised. */
export interface CheckedSubmission {
  readonly submission: Submission;
  readonly call: Call;
  readonly precondition?: Precondition;
  readonly inPlan?: InPlan;
}

export async function checkSubmission(
  proposer: Proposer,
  sent: Submission,
  checked?: CheckedCall,
): Promise<Result<CheckedSubmission, DeniedSubmission>> {
  await turnToWorkOn(sent.weight ?? 0);
  const scrubbed = withoutCredentials(proposer, sent);
  await turnToWorkOn(sent.weight ?? 0);
  if (scrubbed) return fail({ submission: scrubbed, denial: HOLDS_CREDENTIAL });
  const checkedCall = checked ?? checkCall(sent.configuration, sent.caller, sent);
  if (!checkedCall.ok) return fail({ submission: sent, ...checkedCall.reason });
  const call = checkedCall.value;
  const submission = normalised(sent, call);
  const denial = denialOfMissingInput(submission, call);
  return denial ? fail({ submission, denial, action: call.action }) : ok({ submission, call });
}

/** What to do with a submission once its target has been observed. */
type Conclude<Value> = (workedOut: WorkedOut) => Promise<Result<Value>>;

/** The target's replies count against the agent's share of memory until `conclude` has finished. */
export async function workOutAndConclude<Value>(
  proposer: Proposer,
  checked: CheckedSubmission,
  { operationId, earlier }: Pick<WorkedOut, 'operationId' | 'earlier'>,
  conclude: Conclude<Value>,
): Promise<Result<Value>> {
  const { configuration, caller, action, weight = 0 } = checked.submission;
  const replies = new ReplyAccount(`proposing ${flowOfCall(configuration, caller.agent.name, action)}`);
  try {
    const workedOut = await workOut(proposer, checked, operationId, earlier, replies);
    // A denial would blame the target, and be replayed under this key for good.
    if (mayYetBeObserved(workedOut) && replies.isCrowded) return fail(CROWDED);
    await turnToWorkOn(weight + replies.weight);
    return await conclude(workedOut);
  } finally {
    replies.release();
  }
}

/** Finds the proposal that a submission repeats, or else observes its target and concludes. */
export async function workOutUnlessRepeat<Value>(
  proposer: Proposer,
  checked: CheckedSubmission,
  conclude: Conclude<Value>,
): Promise<Result<Value | Submitted>> {
  const { submission, call } = checked;
  const operationId = submission.operationId ?? (await findOperationId(proposer, submission, call));
  const arriving = { submission, operationId, action: call.action.name, source: proposer.watcher };
  return replayOrMake(proposer, arriving, async (earlier) => {
    const overload = reasonToShedLoad(proposer, submission, call);
    return overload
      ? fail(overload)
      : workOutAndConclude(proposer, checked, { operationId, earlier }, conclude);
  });
}

/** Makes a proposal, or finds the one that this repeats. */
export async function submit(
  proposer: Proposer,
  sent: Submission,
  options: { readonly precondition?: Precondition; readonly checked?: CheckedCall } = {},
): Promise<Result<Submitted>> {
  const checked = await checkSubmission(proposer, sent, options.checked);
  if (!checked.ok) return recordInNewOperation(proposer, checked.reason);
  const { submission, call } = checked.value;
  return workOutUnlessRepeat(
    proposer,
    { submission, call, precondition: options.precondition },
    (workedOut) => record(proposer, submission, workedOut),
  );
}
