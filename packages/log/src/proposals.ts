import {
  currentRevisionOf,
  decide,
  fail,
  findProposal,
  IntegrityError,
  isAbridged,
  LostEventsError,
  NO_SUCH_PROPOSAL,
  ok,
  operationIdOf,
  operationStream,
  OVERTAKEN,
} from '@countersign/core';
import type {
  Draft,
  Holders,
  HoldEvent,
  Operation,
  Proposal,
  ProposalCommand,
  Result,
  StandingUseEvent,
  StandingUses,
  StreamHead,
  TaskEvent,
  TaskWrites,
} from '@countersign/core';
import type { Journal, PreparedEvents } from './journal.ts';
import type { LogReader } from './reader.ts';

/** The reader, which is as fresh as the store, or a watcher, which is as fresh as its last `catchUp`. */
export type StreamSource = Pick<LogReader, 'load' | 'cited'>;

export type PreparedHold = PreparedEvents<Holders, HoldEvent>;

export type PreparedUse = PreparedEvents<StandingUses, StandingUseEvent>;
export type PreparedListing = PreparedEvents<TaskWrites, TaskEvent>;

export interface LoadedProposal {
  readonly operationId: string;
  readonly operation: Operation;
  readonly proposal: Proposal;
}

export async function loadProposal(
  reader: StreamSource,
  proposalId: string,
): Promise<LoadedProposal | undefined> {
  const operationId = operationIdOf(proposalId);
  if (!operationId) return undefined;
  const operation = await reader.load(operationStream(operationId));
  const proposal = findProposal(operation, proposalId);
  return proposal && unabridged(reader, { operationId, operation, proposal });
}

/**
 * For a proposal that is only in another's way, and whose damage must not fail that other one. `setAsideAtMs` is when an
 * operator gave it up, if one has.
 */
export async function loadBystander(
  reader: LogReader,
  proposalId: string,
  source: StreamSource = reader,
): Promise<{ proposal?: Proposal; isDamaged?: true; setAsideAtMs?: number }> {
  try {
    return { proposal: (await loadProposal(source, proposalId))?.proposal };
  } catch (error) {
    const { name } = operationStream(operationIdOf(proposalId) ?? '');
    const isOwn =
      error instanceof IntegrityError && !(error instanceof LostEventsError) && error.stream === name;
    if (!isOwn) throw error;
    return { isDamaged: true, setAsideAtMs: reader.setAside.get(name)?.atMs };
  }
}

async function wholeProposal(
  reader: StreamSource,
  operationId: string,
  proposal: Proposal,
): Promise<Proposal> {
  const whole = async <Part extends { readonly abridgedFrom?: StreamHead }>(part: Part | undefined) =>
    part?.abridgedFrom
      ? ((await reader.cited(operationStream(operationId), part.abridgedFrom)).payload as Part | undefined)
      : part;
  return {
    ...proposal,
    details: await whole(proposal.details),
    explanation: await whole(proposal.explanation),
  };
}

/**
 * An operation's state keeps little of a large proposal that a later one has replaced. This reads the rest of the
 * proposal, of the revision whose outcome it reports, and of the one that `alsoId` names.
 */
export async function unabridged<Found extends LoadedProposal>(
  reader: StreamSource,
  found: Found,
  alsoId?: string | null,
): Promise<Found> {
  const { operationId, proposal } = found;
  const ids = [proposal.id, currentRevisionOf(found.operation, proposal).id, alsoId];
  const isLacking = (one: Proposal) => isAbridged(one) && ids.includes(one.id);
  if (!found.operation.some(isLacking)) return found;
  const operation = await Promise.all(
    found.operation.map(async (one) => (isLacking(one) ? wholeProposal(reader, operationId, one) : one)),
  );
  return { ...found, operation, proposal: findProposal(operation, proposal.id) };
}

/** Decides a command about one proposal and records the result, in one commit with any `holds`, or a use, that it needs. */
export async function commandProposal(
  { journal }: { readonly journal: Journal },
  proposalId: string,
  command: ProposalCommand | ((proposal: Proposal) => ProposalCommand),
  holds: readonly (PreparedHold | PreparedUse | PreparedListing)[] = [],
): Promise<Result<LoadedProposal>> {
  const operationId = operationIdOf(proposalId);
  if (!operationId) return fail(NO_SUCH_PROPOSAL);
  const stream = operationStream(operationId);
  const decideOn = (state: Operation) => {
    const current = findProposal(state, proposalId);
    if (!current) return fail(NO_SUCH_PROPOSAL);
    return decide(state, { proposalId, ...(typeof command === 'function' ? command(current) : command) });
  };
  const changed =
    holds.length > 0
      ? ((await journal.changeAfter(holds as readonly PreparedEvents<unknown, Draft>[], stream, decideOn)) ??
        OVERTAKEN)
      : await journal.change(stream, decideOn);
  if (!changed.ok) return changed;
  const proposal = findProposal(changed.value, proposalId);
  return proposal ? ok({ operationId, operation: changed.value, proposal }) : fail(NO_SUCH_PROPOSAL);
}
