import {
  admit,
  canReach,
  currentRevisionOf,
  hashedId,
  intentStream,
  isRefusal,
  joiningOf,
  operationStream,
  parseDurationMs,
  reachOf,
  type IntentEvent,
  type Joining,
  type Proposal,
  type Refusal,
} from '@countersign/core';
import { checkCall } from '@countersign/resolver';
import { operationNamedBy } from '../operation-keys.ts';
import type { Proposer } from '../proposer.ts';
import { contentHashesIn } from '../record.ts';
import type { Submission, Submitted } from '../submission.ts';
import { submit } from '../submit.ts';
import { isOverwritten } from './overwritten.ts';

const joiningNow = ({ world }: Proposer, { configuration }: Submission, earlier: Proposal): Joining =>
  joiningOf(earlier, world.nowMs(), parseDurationMs(configuration.document.gateway.join_window));

async function joins(proposer: Proposer, submission: Submission, operationId: string): Promise<boolean> {
  const operation = await proposer.reader.load(operationStream(operationId));
  // Whoever assigned it is about to propose, or died first. Either way this call may fill it.
  if (!operation[0]) return true;
  const earlier = currentRevisionOf(operation, operation[0]);
  const joining = joiningNow(proposer, submission, earlier);
  if (joining !== 'joins_unless_overwritten') return joining === 'joins';
  return !(await isOverwritten(proposer, submission.configuration, earlier));
}

/** Of two proposers with the same retry one wins the append, and the other then finds its operation. */
async function assignOperation(proposer: Proposer, submission: Submission): Promise<string> {
  const { logId, journal, world } = proposer;
  const [originHash] = reachOf(proposer.names, submission.caller).originHashes;
  const { state } = await journal.change(
    intentStream(logId, { originHash, action: submission.action, args: submission.args }),
    async (assigned): Promise<IntentEvent[]> =>
      assigned !== null && (await joins(proposer, submission, assigned))
        ? []
        : [{ type: 'OperationAssigned', data: { operationId: hashedId(logId, world.randomUuid()) } }],
  );
  return state as string;
}

/**
 * A derived key names the operation already, and its effect happens once for good. But a plain repeat would
 * replay an ending without effect for ever, so this revises on behalf of a caller who has no way to.
 */
async function submitUnderDerivedKey(
  proposer: Proposer,
  submission: Submission,
  derivedKey: string,
): Promise<Submitted | Refusal> {
  const operationId = await operationNamedBy(proposer, null, submission.action, derivedKey);
  const operation = await proposer.reader.load(operationStream(operationId));
  const reach = reachOf(proposer.names, submission.caller);
  const hashWith = (revises: string | undefined) =>
    contentHashesIn(proposer, operationId, { ...submission, revises });
  const same = operation.findLast(
    (proposal) =>
      canReach(reach, proposal) &&
      hashWith(proposal.facts.revises ?? undefined).includes(proposal.facts.contentHash),
  );
  if (!same) return submit(proposer, submission);

  const earlier = currentRevisionOf(operation, same);
  if (earlier.status === 'executed' || joiningNow(proposer, submission, earlier) === 'joins')
    return { operationId, operation, proposal: same, replayed: true };
  const revises = operation.at(-1)?.id;
  // Asked as if it revised nothing, so that it never displaces another call that is waiting.
  const admission = admit(operation, { reach, contentHashes: hashWith(revises), revises: null });
  return isRefusal(admission) ? admission : submit(proposer, { ...submission, revises });
}

/** Submits a call that has no key: a repeated write joins its earlier operation, and all else is new. */
export async function submitOrJoin(proposer: Proposer, sent: Submission): Promise<Submitted | Refusal> {
  const call = checkCall(sent.configuration, sent.caller, sent);
  if ('denial' in call || call.action.effect === 'read') return submit(proposer, sent);
  const submission = { ...sent, args: call.args };
  if (call.derivedKey !== undefined) return submitUnderDerivedKey(proposer, submission, call.derivedKey);
  return submit(proposer, { ...submission, operationId: await assignOperation(proposer, submission) });
}
