import type { Action } from '@countersign/config';
import { demandsOf, findExceededLimit } from '@countersign/containment';
import {
  admit,
  hashedId,
  idempotencyKeyFor,
  isRefusal,
  operationIdOf,
  operationStream,
  reachOf,
  sameJson,
} from '@countersign/core';
import type { Denial, Json, JsonObject, Operation, Refusal } from '@countersign/core';
import { checkCall, type Call } from '@countersign/rules';
import { resolve, reviewedAction } from '@countersign/targets';
import { operationNamedBy } from './operation-keys.ts';
import type { Proposer } from './proposer.ts';
import { contentHashesIn, record } from './record.ts';
import type { Submission, Submitted } from './submission.ts';

/** How often a submission starts again after others took its place in the operation. */
const MAX_ROUNDS = 5;

/** One more test of the freshly observed state, after the action's own checks. */
export type Precondition = () => Promise<Denial | undefined>;

export type Checked = ReturnType<typeof checkCall>;

export function normalised(sent: Submission, { args }: Call): Submission {
  return args === sent.args || sameJson(args, sent.args) ? sent : { ...sent, args, sentArgs: sent.args };
}

export const newOperationId = ({ logId, world }: Proposer) => hashedId(logId, world.randomUuid());

/** A refusal of authority gets a stream of its own, so it can neither use up a key nor probe one. */
function recordApart(proposer: Proposer, submission: Submission, denial: Denial, action?: Action) {
  const resolution = action ? { action: reviewedAction(action) } : {};
  const workedOut = { operationId: newOperationId(proposer), earlier: [], resolution, denial };
  return record(proposer, { ...submission, revises: undefined }, workedOut);
}

function findMissingInput(submission: Submission, { action, derivedKey }: Call): Denial | undefined {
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

async function findOperationId(
  proposer: Proposer,
  { caller, key, revises }: Submission,
  { action, derivedKey, keyAsSent }: Call,
): Promise<string> {
  if (derivedKey !== undefined) return operationNamedBy(proposer, null, action.name, derivedKey, keyAsSent);
  if (typeof key === 'string') return operationNamedBy(proposer, caller.agent.name, action.name, key);
  return operationIdOf(revises ?? '') ?? newOperationId(proposer);
}

function findVersionMismatch({ expectedVersion }: Submission, version: Json): Denial | undefined {
  const actual = typeof version === 'string' ? version : JSON.stringify(version);
  if (typeof expectedVersion !== 'string' || expectedVersion === actual) return undefined;
  return {
    code: 'version_mismatch',
    message: `The target is no longer at version ${expectedVersion}. Read it again before you propose.`,
    detail: `It is at version ${actual}.`,
  };
}

async function workOut(
  proposer: Proposer,
  { submission, call, precondition }: { submission: Submission; call: Call; precondition?: Precondition },
  operationId: string,
  earlier: Operation,
) {
  const { configuration } = submission;
  const key = idempotencyKeyFor(proposer.logId, operationId, earlier);
  const resolved = await resolve(proposer.connections.for(configuration), call, key);
  if (resolved.denial) return { operationId, earlier, ...resolved };
  const { resolution } = resolved;
  const limits = demandsOf(proposer.names, configuration, call.action, Object.assign({}, call, resolution));
  const denial =
    findVersionMismatch(submission, resolution.version) ??
    (await precondition?.()) ??
    limits.denial ??
    (await findExceededLimit(proposer, limits.demands));
  return { operationId, earlier, resolution, denial };
}

/** Makes a proposal, or finds the one that this repeats. */
export async function submit(
  proposer: Proposer,
  sent: Submission,
  { precondition, checked }: { readonly precondition?: Precondition; readonly checked?: Checked } = {},
): Promise<Submitted | Refusal> {
  const { scrub } = proposer.connections.for(sent.configuration);
  const typed = {
    action: sent.action,
    args: sent.args,
    key: sent.key,
    source: sent.source,
    repeats: sent.repeats,
  };
  const scrubbed = scrub(typed as JsonObject) as typeof typed;
  if (scrubbed !== typed) {
    const denial = {
      code: 'invalid_arguments',
      message: 'This proposal holds a credential, which is never recorded.',
    };
    return recordApart(proposer, { ...sent, ...scrubbed }, denial);
  }
  const call = checked ?? checkCall(sent.configuration, sent.caller, sent);
  if ('denial' in call) return recordApart(proposer, sent, call.denial, call.action);
  const submission = normalised(sent, call);
  const missing = findMissingInput(submission, call);
  if (missing) return recordApart(proposer, submission, missing, call.action);

  const operationId = submission.operationId ?? (await findOperationId(proposer, submission, call));
  const reach = reachOf(proposer.names, submission.caller);
  const arrival = {
    reach,
    contentHashes: contentHashesIn(proposer, operationId, submission),
    revises: submission.revises ?? null,
  };
  for (let round = 1; ; round++) {
    const earlier = await proposer.reader.load(operationStream(operationId));
    const admission = admit(earlier, arrival);
    if (isRefusal(admission)) return admission;
    if (
      earlier.some(({ facts }) => facts.action !== call.action.name || facts.undoes !== (sent.undoes ?? null))
    ) {
      return {
        code: 'revision_conflict',
        message: 'A revision must be of the same action, and cannot replace an undo.',
      };
    }
    if (admission.replay)
      return { operationId, operation: earlier, proposal: admission.replay, replayed: true };
    // Edits and undos come from people, who may be putting right the very thing that is backed up.
    const isFromPerson = Boolean(sent.editors?.length || sent.undoes);
    const { max_backlog: maxBacklog } = sent.configuration.document;
    const overload = isFromPerson
      ? undefined
      : proposer.backlog?.refuseAt(maxBacklog, sent.caller.agent.name, call.action.effect);
    if (overload) return overload;

    const workedOut = await workOut(proposer, { submission, call, precondition }, operationId, earlier);
    const recorded = await record(proposer, submission, workedOut);
    if (!isRefusal(recorded) || recorded.code !== 'overtaken' || round === MAX_ROUNDS) return recorded;
  }
}
