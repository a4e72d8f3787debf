import { findLaterWrites } from '@countersign/containment';
import {
  answererFor,
  assignOperation,
  currentRevisionOf,
  hashCaller,
  intentStream,
  joiningOf,
  operationStream,
  parseDurationMs,
} from '@countersign/core';
import type { JsonObject, Proposal, Repeat } from '@countersign/core';
import { newOperationId } from '../operation-keys.ts';
import type { Proposer } from '../proposer.ts';
import type { Submission } from '../submission.ts';

/** One way to recognise a write that has no key of the caller's. Its stream names the operation that it stands for. */
interface Intent {
  readonly id: string;
  /** Its id from before the log's names were keyed. */
  readonly formerId?: string;
  readonly shares: Repeat['shares'];
}

export function intentOf(
  { names }: Proposer,
  submission: Submission,
  args: JsonObject,
  shares: Repeat['shares'],
): Intent {
  const { caller, action, expectedVersion = null, repeats: { run, call } = {} } = submission;
  const [originHash, formerOriginHash] = hashCaller(names, caller).originHashes;
  const within = { key: null, content: run ?? null, call: [run ?? null, call ?? null] }[shares];
  const isAsOverMcp = shares === 'content' && run === undefined && expectedVersion === null;
  return {
    id: names.id('intent', shares, originHash, within, action, args, expectedVersion),
    formerId: isAsOverMcp ? names.formerId('intent', formerOriginHash, action, args) : undefined,
    shares,
  };
}

/**
 * An intent for the caller's own key when a derived key overrules it. If the action later stops deriving a key, the
 * caller's must still lead to the same operation.
 */
export function overruledKeyOf(proposer: Proposer, submission: Submission): Intent | undefined {
  if (typeof submission.key !== 'string') return undefined;
  const { id, shares } = intentOf(proposer, submission, submission.args, 'key');
  return { id: proposer.names.id('intent', 'overruled key', id, submission.key), shares };
}

/** An intent for the operation that a call with a unique name has made, whatever its arguments are now. */
export function madeByCall(proposer: Proposer, submission: Submission): Intent {
  const { id, shares } = intentOf(proposer, submission, {}, 'call');
  return { id: proposer.names.id('intent', 'made by call', id), shares };
}

export async function joins(
  proposer: Proposer,
  { configuration, repeats }: Submission,
  earlier: Proposal,
  shares: Repeat['shares'],
): Promise<boolean> {
  const window = configuration.document.gateway.join_window;
  const windowMs = window === undefined ? undefined : parseDurationMs(window);
  const joining = joiningOf(earlier, { ...repeats, shares, windowMs, nowMs: proposer.world.nowMs() });
  if (joining !== 'joins_unless_written_since') return joining === 'joins';
  // Only an executed later write counts. One that waits or is unknown may yet have no effect, and this repeat would
  // then be a second effect.
  const { writes } = await findLaterWrites(proposer, earlier);
  // An undo does not count, or a retry would bring back what an operator has just taken away.
  return !writes.some(({ status, facts }) => status === 'executed' && facts.undoes === null);
}

export async function assignedTo({ watcher }: Proposer, { id, formerId }: Intent): Promise<string | null> {
  return (await watcher.load(intentStream(id))) ?? (formerId ? watcher.load(intentStream(formerId)) : null);
}

/** Whether a write with this intent is a repeat of the operation's first proposal, or of what replaced that. */
export async function joinsOperation(
  proposer: Proposer,
  submission: Submission,
  { shares }: Intent,
  operationId: string,
): Promise<boolean> {
  const operation = await proposer.reader.load(operationStream(operationId));
  // The proposer that assigned this operation is about to propose, or crashed first. Either way this call may make
  // the proposal.
  if (!operation[0]) return true;
  const latest = currentRevisionOf(operation, answererFor(operation, operation[0]));
  return joins(proposer, submission, latest, shares);
}

/**
 * Returns the operation that an intent joins, or assigns it a new one. If two proposers race with the same call, one
 * wins the append and the other finds its operation.
 */
export async function assignUnlessJoined(
  proposer: Proposer,
  submission: Submission,
  intent: Intent,
  operationId = newOperationId(proposer),
): Promise<string> {
  const gather = async (recorded: string | null) => {
    const assigned = recorded ?? (intent.formerId ? await assignedTo(proposer, intent) : null);
    const isJoined = assigned !== null && (await joinsOperation(proposer, submission, intent, assigned));
    return { recorded, chosen: isJoined ? assigned : operationId };
  };
  const { decided } = await proposer.journal.recordWith(
    intentStream(intent.id),
    gather,
    ({ recorded, chosen }) => ({
      chosen,
      events: assignOperation(recorded, chosen),
    }),
  );
  return decided.chosen;
}

export async function assign({ journal }: Proposer, { id }: Intent, operationId: string): Promise<void> {
  await journal.record(intentStream(id), (recorded) => assignOperation(recorded, operationId));
}
