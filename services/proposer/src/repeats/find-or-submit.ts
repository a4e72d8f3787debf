import {
  answererFor,
  classifyArrival,
  currentRevisionOf,
  duplicateOf,
  fail,
  hadNoEffect,
  hasContent,
  hashCaller,
  mayAccess,
  ok,
  operationIdOf,
  operationStream,
  sameJson,
} from '@countersign/core';
import type { Operation, Proposal, Result } from '@countersign/core';
import { checkCall, type Call, type CheckedCall } from '@countersign/rules';
import { operationNamedBy } from '../operation-keys.ts';
import type { Proposer } from '../proposer.ts';
import { contentHashesIn } from '../record.ts';
import { normalised, type Submission, type Submitted } from '../submission.ts';
import { submit } from '../submit.ts';
import type { Precondition } from '../work-out.ts';
import {
  assign,
  assignedTo,
  assignUnlessJoined,
  intentOf,
  joins,
  joinsOperation,
  overruledKeyOf,
} from './intents.ts';

export interface Request {
  readonly proposer: Proposer;
  readonly sent: Submission;
  readonly checked: CheckedCall;
  readonly precondition: Precondition | undefined;
}

/**
 * Answers with an earlier proposal. A caller that has since lost the action or the target learns only that the write
 * exists.
 */
export function replay(
  { proposer, sent }: Request,
  operationId: string,
  operation: Operation,
  proposal: Proposal,
) {
  return mayAccess(hashCaller(proposer.names, sent.caller), proposal)
    ? ok({ operationId, operation, proposal, replayed: true })
    : fail(duplicateOf(currentRevisionOf(operation, proposal)));
}

const submitAs = (
  { proposer, sent, checked, precondition }: Request,
  more?: Partial<Submission>,
): Promise<Result<Submitted>> =>
  submit(proposer, more ? { ...sent, ...more } : sent, { checked, precondition });

/** The caller's own proposal of this content. `anyRevision` also takes one that revised another. */
export function findOwnProposal(
  { proposer, sent, checked }: Request,
  operationId: string,
  operation: Operation,
  anyRevision: boolean,
) {
  const submission = checked.ok ? normalised(sent, checked.value) : sent;
  const { originHashes } = hashCaller(proposer.names, sent.caller);
  return operation.findLast((proposal) => {
    const revises = anyRevision ? (proposal.facts.revises ?? undefined) : sent.revises;
    const hashes = contentHashesIn(proposer, operationId, { ...submission, revises });
    return originHashes.includes(proposal.facts.originHash) && hasContent(proposal, hashes);
  });
}

/**
 * Finds the earlier write that this call retries, in case the configuration has changed since. It may now deny the
 * call or derive another key for it, and the retry of a write that is open or has run must still find that write.
 */
async function findUnderEarlierConfiguration(
  request: Request,
  formerlyNamed: string | null,
): Promise<Result<Submitted> | undefined> {
  const { proposer, sent, checked } = request;
  const { caller, action, key, revises } = sent;
  const [named, ...recognised] = await Promise.all([
    typeof key === 'string'
      ? operationNamedBy(proposer, caller.agent.name, action, key)
      : operationIdOf(revises ?? ''),
    assignedTo(proposer, intentOf(proposer, sent, sent.args, 'key')),
    sent.repeats && checked.ok && checked.value.derivedKey !== undefined
      ? assignedTo(proposer, intentOf(proposer, sent, sent.args, 'content'))
      : null,
  ]);
  for (const operationId of [named, formerlyNamed, ...recognised]) {
    if (!operationId) continue;
    const operation = await proposer.reader.load(operationStream(operationId));
    const same = findOwnProposal(request, operationId, operation, sent.repeats !== undefined);
    const earlier = same && currentRevisionOf(operation, same);
    if (!earlier || hadNoEffect(earlier.status)) continue;
    // The action may derive another key by now, on purpose, and then only the content is shared.
    const isRetry =
      [named, formerlyNamed].includes(operationId) ||
      !checked.ok ||
      (await joins(proposer, sent, earlier, 'content'));
    if (isRetry) return replay(request, operationId, operation, same);
  }
  return undefined;
}

/**
 * Submits a call whose action derives its key. That key names the operation, whose effect happens only once. If the
 * earlier proposal ended without effect, a plain repeat would replay that ending for ever, so for a caller without a
 * key this makes a revision.
 */
async function submitUnderDerivedKey(
  request: Request,
  call: Call,
  derivedKey: string,
): Promise<Result<Submitted>> {
  const { proposer, sent } = request;
  const operationId = await operationNamedBy(proposer, null, sent.action, derivedKey, call.keyAsSent);
  await assign(proposer, intentOf(proposer, sent, sent.args, 'key'), operationId);
  const overruledKey = overruledKeyOf(proposer, sent);
  if (overruledKey) await assign(proposer, overruledKey, operationId);
  if (!sent.repeats) return submitAs(request);
  const operation = await proposer.reader.load(operationStream(operationId));
  const same = findOwnProposal(request, operationId, operation, true);
  if (!same) return submitAs(request);
  if (await joins(proposer, sent, currentRevisionOf(operation, same), 'key'))
    return replay(request, operationId, operation, same);

  const revises = operation.at(-1)?.id;
  const contentHashes = contentHashesIn(proposer, operationId, { ...normalised(sent, call), revises });
  // Classified as if it revised nothing, so that it never supersedes another call's proposal that is still waiting.
  const classified = classifyArrival(operation, {
    caller: hashCaller(proposer.names, sent.caller),
    contentHashes,
    revises: null,
    action: call.action.name,
    undoes: null,
  });
  return classified.ok ? submitAs(request, { revises }) : classified;
}

/**
 * Submits a write that has no key. It is recognised in three ways: by its call's id and by its arguments as sent,
 * neither of which depends on the configuration, and by its normalised arguments, which all its spellings share. When
 * calls race, the normalised arguments decide which one makes the proposal.
 */
async function submitWithoutKey(request: Request): Promise<Result<Submitted>> {
  const { proposer, sent, checked } = request;
  const args = checked.ok ? checked.value.args : undefined;
  const aliases = [
    ...(sent.repeats?.call === undefined ? [] : [intentOf(proposer, sent, sent.args, 'call')]),
    ...(args && sameJson(args, sent.args) ? [] : [intentOf(proposer, sent, sent.args, 'content')]),
  ];
  let operationId: string | undefined;
  for (const alias of aliases) {
    const assigned = operationId ? null : await assignedTo(proposer, alias);
    if (assigned && (await joinsOperation(proposer, sent, alias, assigned))) operationId = assigned;
  }
  if (args)
    operationId ??= await assignUnlessJoined(proposer, sent, intentOf(proposer, sent, args, 'content'));
  if (!operationId) return submitAs(request);
  for (const alias of aliases) await assign(proposer, alias, operationId);

  const operation = await proposer.reader.load(operationStream(operationId));
  const first = findOwnProposal(request, operationId, operation, false) ?? operation[0];
  return first
    ? replay(request, operationId, operation, answererFor(operation, first))
    : submitAs(request, { operationId });
}

export async function findOrSubmit(
  proposer: Proposer,
  arrived: Submission,
  precondition?: Precondition,
): Promise<Result<Submitted>> {
  const isNamed = typeof arrived.key === 'string' || arrived.revises !== undefined;
  const sent = isNamed && arrived.repeats ? { ...arrived, repeats: undefined } : arrived;
  const checked = checkCall(sent.configuration, sent.caller, sent);
  const request = { proposer, sent, checked, precondition };
  if ((checked.ok ? checked.value : checked.reason).action?.effect === 'read') return submitAs(request);

  const call = checked.ok ? checked.value : undefined;
  const overruledKey = overruledKeyOf(proposer, sent);
  const formerlyNamed = overruledKey ? await assignedTo(proposer, overruledKey) : null;
  const mayHaveChanged =
    !call || call.derivedKey !== undefined || sent.repeats !== undefined || formerlyNamed !== null;
  const earlier = mayHaveChanged ? await findUnderEarlierConfiguration(request, formerlyNamed) : undefined;
  if (earlier) return earlier;
  if (call?.derivedKey !== undefined) return submitUnderDerivedKey(request, call, call.derivedKey);
  return sent.repeats ? submitWithoutKey(request) : submitAs(request);
}

/**
 * Remembers a reviewer's edit. A model that has read the edited arguments may send them itself, and that is a repeat
 * too.
 */
export async function rememberEdit(proposer: Proposer, edit: Submission, operationId: string): Promise<void> {
  await assignUnlessJoined(proposer, edit, intentOf(proposer, edit, edit.args, 'content'), operationId);
}
