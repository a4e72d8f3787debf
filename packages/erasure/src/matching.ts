import {
  detailsOf,
  factsOf,
  hasTarget,
  isProposalMade,
  readLog,
  ScratchMap,
  streamOfProposal,
} from '@countersign/audit';
import type { ReadOptions } from '@countersign/audit';
import { lookUp } from '@countersign/config';
import {
  canonicalTarget,
  isLedger,
  matchesPattern,
  operationIdOfStream,
  operationStream,
  reasonGivenBy,
} from '@countersign/core';
import type { Json, Ledger, SignedEvent, StoredEvent } from '@countersign/core';
import { eraseReplacedLedgers } from './ledgers.ts';
import { mentionTestFor, type Naming } from './mentions.ts';
import { eraseOperations, type Eraser, type ErasureOrder, type OperationErasure } from './operations.ts';
import { eraseReason, holdsReasons, reasonAt, type Reason, type ReasonErasure } from './reasons.ts';
import { requireRightToErase } from './right.ts';

const OPERATIONS_AT_ONCE = 16;
const LEDGERS_AT_ONCE = 64;

/**
 * Selects operations for erasure. One matches if any of its payloads names the subject, and one of its proposals
 * matches all the other fields.
 */
export interface Subject extends Naming {
  readonly target?: string;
  readonly context?: readonly (readonly [key: string, value: string])[];
  readonly onBehalfOf?: string;
}

export interface ErasureRequest
  extends Subject, Pick<ErasureOrder, 'endedByMs' | 'dryRun'>, Pick<ReadOptions, 'onProgress'> {}

/** What the search has learnt of one operation. */
interface Clues {
  readonly hasMatch?: boolean;
  readonly hasMention?: boolean;
  /** The stream of the write that it reverses. */
  readonly undoes?: string;
  /** The stream of the plan that it is a step of. */
  readonly plan?: string;
  readonly wasErased?: boolean;
  /** It belongs to the subject of this erasure, or of an earlier one. */
  readonly isOfSubject?: boolean;
}

type Mentions = (payload: Json) => boolean;

const isNamed = ({ names = [], fields = [] }: Naming) => names.length + fields.length > 0;

const isDescribed = ({ target, context = [], onBehalfOf }: Subject) =>
  target !== undefined || onBehalfOf !== undefined || context.length > 0;

function isAbout({ target, context = [], onBehalfOf }: Subject, made: StoredEvent): boolean {
  const review = detailsOf(made)?.review;
  const hasValue = ([key, text]: readonly [string, string]) =>
    [lookUp(review?.context ?? {}, key)]
      .flat()
      .some((value) => value === text || JSON.stringify(value) === text);
  return (
    (target === undefined || hasTarget(made, target)) &&
    (onBehalfOf === undefined || review?.agent.onBehalfOf === onBehalfOf) &&
    context.every(hasValue)
  );
}

const matchesFully = (request: Naming, { hasMatch, hasMention }: Clues) =>
  hasMatch && (hasMention ?? !isNamed(request));

function cluesIn(stored: StoredEvent, request: ErasureRequest): Clues {
  const { event } = stored;
  if (event.type === 'PayloadsErased' && event.data.erased === 'all')
    return { wasErased: true, ...(event.data.cause === 'subject' && { isOfSubject: true }) };
  if (!isProposalMade(event) || event.timeMs > (request.endedByMs ?? Infinity)) return {};
  const { undoes, step } = factsOf(stored);
  return {
    ...(isAbout(request, stored) && { hasMatch: true }),
    ...(undoes && { undoes: streamOfProposal(undoes) }),
    ...(step && { plan: streamOfProposal(step.planId) }),
  };
}

/** A stop or an incident has no context and acts for nobody, so only a name, a stop's target or age can choose it. */
function isReasonAbout(
  request: ErasureRequest,
  { event, payload }: StoredEvent,
  mentions: Mentions,
): boolean {
  const { target, context = [], onBehalfOf, endedByMs = Infinity } = request;
  if (!payload || onBehalfOf !== undefined || context.length > 0 || event.timeMs > endedByMs) return false;
  const stopped = (payload.value as { target?: string }).target;
  return (
    (target === undefined || (stopped !== undefined && matchesPattern(canonicalTarget(target), stopped))) &&
    (!isNamed(request) || mentions(payload.value))
  );
}

/** It searches the log itself, since no view holds whole payloads. Returns the stops and incidents that match. */
async function search(
  { reader }: Eraser,
  request: ErasureRequest,
  found: ScratchMap<Clues>,
): Promise<Reason[]> {
  const [mentions, named] = [mentionTestFor(request), isNamed(request)];
  const reasons: Reason[] = [];
  const wants = (event: SignedEvent) =>
    holdsReasons(event.stream) ||
    (operationIdOfStream(event.stream) !== undefined &&
      (isProposalMade(event) || event.type === 'PayloadsErased' || (named && event.payloadHash !== null)));
  for await (const read of readLog(reader.store, {
    wants,
    payloads: true,
    onProgress: request.onProgress,
  })) {
    if (!read.ok) continue;
    const entry = read.value;
    const { event, payload } = entry;
    if (holdsReasons(event.stream)) {
      const id = reasonGivenBy(event);
      if (id !== undefined && isReasonAbout(request, entry, mentions)) reasons.push(reasonAt(event, id));
      continue;
    }
    const hasMention = named && payload !== undefined && mentions(payload.value);
    const clues = Object.assign(cluesIn(entry, request), hasMention && { hasMention });
    if (Object.keys(clues).length === 0) continue;
    const known = { ...found.get(event.stream), ...clues };
    found.set(event.stream, known);
    // A plan holds a copy of each step, even of one whose target it could not name.
    if (known.plan && matchesFully(request, known))
      found.set(known.plan, { ...found.get(known.plan), hasMatch: true, hasMention: true });
  }
  return reasons;
}

/** A ledger lists the amount of each proposal that was open when it was written. */
async function eraseLedgers(eraser: Eraser, found: ScratchMap<Clues>): Promise<void> {
  const batch: SignedEvent[] = [];
  for await (const read of readLog(eraser.reader.store, { wants: isLedger, payloads: true })) {
    if (!read.ok) continue;
    const entry = read.value;
    const { reserved = [] } = (entry.payload?.value ?? {}) as Partial<Ledger>;
    if (reserved.some(({ proposalId }) => found.get(streamOfProposal(proposalId))?.wasErased))
      batch.push(entry.event);
    if (batch.length === LEDGERS_AT_ONCE) await eraseReplacedLedgers(eraser, batch.splice(0));
  }
  await eraseReplacedLedgers(eraser, batch);
}

/** Erases all payloads of the operations that match, and of their undos, and the reasons that match. */
export async function* eraseMatching(
  eraser: Eraser,
  request: ErasureRequest,
): AsyncGenerator<OperationErasure | ReasonErasure> {
  const { endedByMs, dryRun } = request;
  // The search may take long, so it is not begun in vain.
  if (!dryRun) await requireRightToErase(eraser.reader);
  const hasSubject = isNamed(request) || isDescribed(request);
  const order: ErasureOrder = { erased: 'all', cause: hasSubject ? 'subject' : 'age', endedByMs, dryRun };
  const found = new ScratchMap<Clues>();
  // An undo is erased with its write. It holds the state that the write replaced, even if it does not name the
  // subject.
  const followsItsWrite = ({ undoes }: Clues) => hasSubject && undoes && found.get(undoes)?.isOfSubject;
  const erase = async (streams: readonly string[]) => {
    const outcomes = await eraseOperations(eraser, streams, order);
    for (const { outcome, operationId } of outcomes) {
      const { name } = operationStream(operationId);
      if (outcome === 'erased') found.set(name, { ...found.get(name), wasErased: true });
    }
    return outcomes;
  };
  try {
    const reasons = await search(eraser, request, found);
    const batch: string[] = [];
    for (const [stream, clues] of found.entries()) {
      if (matchesFully(request, clues) || followsItsWrite(clues)) {
        batch.push(stream);
        // Streams come in the log's order, so marking this one also catches an undo of this undo.
        found.set(stream, { ...clues, isOfSubject: true });
      } else if (clues.wasErased && !dryRun) {
        // Finish any erasure that a crash interrupted. It may already have removed the payload that would have
        // matched.
        yield* await eraseOperations(eraser, [stream]);
      }
      if (batch.length === OPERATIONS_AT_ONCE) yield* await erase(batch.splice(0));
    }
    yield* await erase(batch);
    for (const reason of reasons) yield* await eraseReason(eraser, reason, order);
    if (dryRun) return;
    await eraseLedgers(eraser, found);
    // An earlier run may have removed the payloads and then failed to empty the store's write-ahead log.
    await eraser.reader.store.erasePayloads([]);
  } finally {
    found.close();
  }
}
