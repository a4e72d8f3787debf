import type { Caller } from '../authority/caller.ts';
import type { Names } from '../log/names.ts';
import type { Decision } from '../log/stream.ts';
import { fail, ok, type Refusal, type Result } from '../result.ts';
import { scopeCovers, type TargetScope } from '../targets/target.ts';
import type { OperationEvent } from './events.ts';
import { originHashesOf } from './names.ts';
import { hadNoEffect, isWaiting } from './proposal.ts';
import type { Denial, Operation, Proposal, ProposalDetails, ProposalFacts } from './proposal.ts';

const MAX_PROPOSALS_PER_OPERATION = 100;

/**
 * A caller whose identity and context are hashed. It can be compared with a proposal even after the proposal's
 * details are erased.
 */
export interface HashedCaller {
  /** The first hash is the one to record. A second is the form that it had before the log's names were keyed. */
  readonly originHashes: readonly [string, ...string[]];
  readonly actions: readonly string[];
  readonly scope: TargetScope;
}

/** One request asks for its caller's hashes several times. */
const hashedCallers = new WeakMap<Caller, { readonly names: Names; readonly hashed: HashedCaller }>();

export function hashCaller(names: Names, caller: Caller): HashedCaller {
  const known = hashedCallers.get(caller);
  if (known?.names === names) return known.hashed;
  const { agent, context, actions, scope } = caller;
  const hashed = { originHashes: originHashesOf(names, agent, context), actions, scope };
  hashedCallers.set(caller, { names, hashed });
  return hashed;
}

/** Reading, replaying, revising and cancelling need the same agent, the same context and a covering scope. */
export function mayAccess(caller: HashedCaller, { facts, details }: Proposal): boolean {
  return (
    caller.originHashes.includes(facts.originHash) &&
    (facts.plan?.actions ?? [facts.action]).every((name) => name === null || caller.actions.includes(name)) &&
    (details?.review.targets ?? []).every((target) => scopeCovers(caller.scope, target))
  );
}

interface Arrival {
  readonly caller: HashedCaller;
  readonly contentHashes: readonly string[];
  readonly revises: string | null;
  readonly action: string | null;
  readonly undoes: string | null;
}

/** `replay` is the earlier proposal that an arrival repeats. Without one, the arrival makes a new proposal. */
type ClassifiedArrival = Result<{ readonly replay: Proposal | undefined }>;

/** Arguments match as they were sent or as they were normalised, since defaults may change between two tries. */
export const hasContent = ({ facts }: Proposal, contentHashes: readonly string[]): boolean =>
  contentHashes.some((hash) => hash === facts.contentHash || hash === facts.sentHash);

export const duplicateOf = ({ status }: Proposal): Refusal => ({
  code: 'duplicate',
  message: `This key is taken by a proposal that is ${status} and is outside your scope.`,
  facts: { proposalStatus: status },
});

/** Refuses a key that is taken. The status is revealed only if the proposal came from the same agent and context. */
const takenBy = (proposal: Proposal, { originHashes }: HashedCaller): Refusal =>
  originHashes.includes(proposal.facts.originHash)
    ? duplicateOf(proposal)
    : {
        code: 'duplicate',
        message: 'This key is taken by a proposal that is outside your scope. Do not repeat it.',
      };

/** Why the operation cannot take a new proposal. Undefined if it can. */
function reasonAgainstNew(
  operation: Operation,
  { caller, contentHashes, revises }: Arrival,
): Refusal | undefined {
  const latest = operation.at(-1);
  // A derived key is shared by all agents, so another caller's proposal that had no effect must not use it up.
  if (latest && !mayAccess(caller, latest) && (revises !== null || !hadNoEffect(latest.status))) {
    return takenBy(latest, caller);
  }
  const rejected = operation.find((one) => one.status === 'rejected' && hasContent(one, contentHashes));
  if (rejected) return takenBy(rejected, caller);

  const taken = operation.find(
    ({ status }) => !hadNoEffect(status) && !(revises !== null && isWaiting(status)),
  );
  if (revises !== null && (latest?.id !== revises || taken)) {
    const now = latest ? `That is ${latest.id}, which is ${latest.status}.` : 'This key has none.';
    return {
      code: 'revision_conflict',
      message: `Only an operation's latest proposal can be revised, and only if it has not started. ${now}`,
    };
  }
  if (revises !== null && latest?.facts.step && isWaiting(latest.status)) {
    const message = 'A step of a plan cannot be replaced. Cancel the plan instead.';
    return { code: 'revision_conflict', message };
  }
  if (taken) {
    const advice = taken.facts.plan
      ? 'Use a new key for a new plan.'
      : 'Use a new key for a new operation, or `revises` to replace a proposal that is waiting.';
    return {
      code: 'key_conflict',
      message: `This key was used with other content by proposal ${taken.id}, which is ${taken.status}. ${advice}`,
    };
  }
  if (operation.length >= MAX_PROPOSALS_PER_OPERATION) {
    const message = `An operation holds at most ${MAX_PROPOSALS_PER_OPERATION} proposals.`;
    return { code: 'too_many_revisions', message };
  }
  return undefined;
}

const OF_ANOTHER_KIND: Refusal = {
  code: 'revision_conflict',
  message: 'A revision must be of the same action, and cannot replace an undo.',
};

/**
 * Decides whether a request with a key is a replay, a new proposal or a conflict. This runs before the target is
 * observed, because for a repeat our own earlier write has already changed the target.
 */
export function classifyArrival(operation: Operation, arrival: Arrival): ClassifiedArrival {
  const { caller, contentHashes, action, undoes } = arrival;
  const replay = operation.find((one) => hasContent(one, contentHashes) && mayAccess(caller, one));
  const refusal = replay ? undefined : reasonAgainstNew(operation, arrival);
  if (refusal) return fail(refusal);
  const isOfSameKind = operation.every(({ facts }) => facts.action === action && facts.undoes === undoes);
  return isOfSameKind ? ok({ replay }) : fail(OF_ANOTHER_KIND);
}

export interface MakeProposal {
  readonly type: 'MakeProposal';
  readonly caller: HashedCaller;
  /** How many proposals the operation held when this one was given its id. */
  readonly earlierCount: number;
  readonly facts: ProposalFacts;
  readonly details: ProposalDetails;
  readonly denial: Denial | undefined;
  /** It may replace a proposal that waits, but not bring back one that has ended. */
  readonly mustSupersede?: boolean;
  /** The proposal that it replaces, as a person was shown it. A vote that has come since overtakes the command. */
  readonly replaces?: Pick<Proposal, 'status' | 'votes'>;
}

export const NOT_REVIVABLE: Refusal = {
  code: 'not_editable',
  message:
    'This proposal has ended and has no key, so its agent may have asked anew, and an edit could do the same thing twice. The agent must propose it again.',
};

export function makeProposal(operation: Operation, command: MakeProposal): Decision<OperationEvent> {
  const { caller, facts, details, denial, replaces } = command;
  const { proposalId, contentHash, revises, action, undoes } = facts;
  const classified = classifyArrival(operation, {
    caller,
    contentHashes: [contentHash],
    revises,
    action,
    undoes,
  });
  if (!classified.ok) return classified;
  if (classified.value.replay || operation.length !== command.earlierCount) {
    return fail({ code: 'overtaken', message: 'Another proposal arrived with this key meanwhile.' });
  }
  const events: OperationEvent[] = [];
  const latest = operation.at(-1);
  if (replaces && (latest?.status !== replaces.status || latest.votes.length !== replaces.votes.length)) {
    return fail({ code: 'overtaken', message: 'The proposal has changed meanwhile.' });
  }
  if (latest && isWaiting(latest.status)) {
    events.push({ type: 'ProposalSuperseded', data: { proposalId: latest.id, supersededBy: proposalId } });
  } else if (command.mustSupersede) return fail(NOT_REVIVABLE);
  events.push({ type: 'ProposalMade', data: facts, payload: details });
  if (denial) {
    const { code, ...payload } = denial;
    events.push({ type: 'ProposalDenied', data: { proposalId, code }, payload });
  }
  return ok(events);
}
