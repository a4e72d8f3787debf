import {
  dueMsOf,
  isOperationEventType,
  nextWorkIn,
  operationIdOf,
  operationIdOfStream,
  TRANSITIONS,
} from '@countersign/core';
import type { JsonObject, Status } from '@countersign/core';
import type { LogEntry, Position } from '@countersign/store';

/** How long a message gets to do its job before the sweep sends another. */
export const GRACE_MS = 2000;

/** What some of a proposal's events say of how far it has got. A null is something that none of them says. */
export interface Progress {
  readonly proposalId: string;
  /** Of the latest event. */
  readonly revision: number;
  /** The status, and the revision and time of the event that led to it. */
  readonly status: Status | null;
  readonly statusRevision: number;
  readonly updatedAtMs: number;
  /** 1 if that event left it to its agent to ask for a start. */
  readonly awaitsAgent: 0 | 1;
  readonly leaseUntilMs: number | null;
  /** The deadline, and the revision of the event that set it. */
  readonly deadlineMs: number | null;
  readonly deadlineRevision: number;
  readonly lane: string | null;
  /** Where in the log it was made. Until that is known, `proposedAtMs` is the time of its earliest event so far. */
  readonly madeAt: Position | null;
  readonly proposedAtMs: number;
}

const timeIn = (value: unknown) => (typeof value === 'number' && Number.isFinite(value) ? value : null);

/**
 * The status that an event leaves a proposal in, as far as waking goes. A report counts as a lease that has ended, even
 * if it comes after the proposal's end: the executor's next event puts that right.
 */
function statusAfter(type: string, awaitsAgent: boolean): Status | null {
  if (isOperationEventType(type)) return TRANSITIONS[type].to;
  if (type === 'StartRequested' || (type === 'StartRequestEnded' && awaitsAgent)) return 'approved';
  return type === 'StartGranted' || type === 'OutcomeReported' ? 'executing' : null;
}

/**
 * The event is not verified, so it may have any shape. It speaks only for a proposal of its own stream. If it is forged
 * it has broken that stream, and no service would act on the proposal whatever the open work says.
 */
export function progressIn({ event, position }: LogEntry): Progress | undefined {
  const { stream, type, revision } = event;
  const { proposalId, lane, expiresAtMs, leaseUntilMs, awaitsAgent } = Object(
    event.data,
  ) as Partial<JsonObject>;
  const status = statusAfter(type, awaitsAgent === true);
  if ((!status && type !== 'DeadlineShortened') || revision < 0) return undefined;
  const operationId = operationIdOfStream(stream);
  if (!operationId || typeof proposalId !== 'string' || operationIdOf(proposalId) !== operationId)
    return undefined;
  const timeMs = timeIn(event.timeMs) ?? 0;
  return {
    proposalId,
    revision,
    status,
    statusRevision: status ? revision : -1,
    updatedAtMs: timeMs,
    awaitsAgent: awaitsAgent === true ? 1 : 0,
    leaseUntilMs: type === 'OutcomeReported' ? timeMs + GRACE_MS : timeIn(leaseUntilMs),
    deadlineMs: timeIn(expiresAtMs),
    deadlineRevision: timeIn(expiresAtMs) === null ? -1 : revision,
    lane: typeof lane === 'string' ? lane : null,
    madeAt: type === 'ProposalMade' ? position : null,
    proposedAtMs: timeMs,
  };
}

/** The result is the same in whatever order a proposal's events are combined. */
export function combine(one: Progress, other: Progress): Progress {
  const { status, statusRevision, updatedAtMs, awaitsAgent, leaseUntilMs } =
    one.statusRevision > other.statusRevision ? one : other;
  const { deadlineMs, deadlineRevision } = one.deadlineRevision > other.deadlineRevision ? one : other;
  const made = one.madeAt === null ? other : one;
  return {
    proposalId: one.proposalId,
    revision: Math.max(one.revision, other.revision),
    status,
    statusRevision,
    updatedAtMs,
    awaitsAgent,
    leaseUntilMs,
    deadlineMs,
    deadlineRevision,
    lane: one.lane ?? other.lane,
    madeAt: made.madeAt,
    proposedAtMs: made.madeAt === null ? Math.min(one.proposedAtMs, other.proposedAtMs) : made.proposedAtMs,
  };
}

/** When the sweep should first wake the proposal. Null if it has ended. While its deadline is not known, that is now. */
export function wakeAtMsOf(progress: Progress): number | null {
  const { status, awaitsAgent, updatedAtMs, deadlineMs, leaseUntilMs } = progress;
  const work = status && nextWorkIn(status, awaitsAgent === 1);
  if (!work) return null;
  const times = {
    updatedAtMs,
    expiresAtMs: deadlineMs ?? undefined,
    execution: { leaseUntilMs: leaseUntilMs ?? undefined },
  };
  return dueMsOf(work, times) + (work.at === 'once' ? GRACE_MS : 0);
}
