// What the events of a proposal say was decided, and on what.
import type { JsonObject, OperationEvent, Recorded, RecordedMoment } from '@countersign/core';
import { STALE } from '@countersign/core';
import { asksOf, type Ruling } from '@countersign/rules';

export type Event = Recorded<OperationEvent>;

/** Where a standing approval or a plan spared the votes, the rules still asked for them. */
export function recordedRuling({ type, data }: Event): Ruling | undefined {
  if (type === 'ProposalDenied') return { decision: 'deny', code: data.code, rules: data.rules };
  if (type !== 'ProposalAllowed' && type !== 'ApprovalRequested' && type !== 'ApprovalRequestedAgain')
    return undefined;
  const asked = type === 'ProposalAllowed' ? (data.standing ?? data.plan) : data;
  const asks = asksOf(asked?.requirements ?? []);
  return { decision: asks.length > 0 ? 'ask' : 'allow', rules: data.rules, asks };
}

/** As `recordedRuling`, for the event with which an executor held an approved write back. */
export const rulingAtWrite = (event: Event): Ruling | undefined =>
  event.type === 'ProposalWentStale' ? { decision: 'deny', code: STALE.code } : recordedRuling(event);

export const isByLimit = ({ type, data }: Event): boolean =>
  type === 'ProposalDenied'
    ? data.code === 'limit_exceeded'
    : 'requirements' in data && data.requirements.some(({ limit }) => limit);

/** What an event records of the time and the state on which it was decided. */
export function basisOf({ data, payload }: Event): { moment?: RecordedMoment; observed?: JsonObject } {
  const { moment, observed } = { ...data, ...payload } as { moment?: RecordedMoment; observed?: JsonObject };
  return { moment, observed };
}

/** Whether an executor held an approved write back because of the time, its task, a moving field or a limit. */
export const isJudgedOut = (event: Event): boolean =>
  (event.type === 'ProposalDenied' && (isByLimit(event) || Object.values(basisOf(event)).some(Boolean))) ||
  (event.type === 'ProposalWentStale' && basisOf(event).observed !== undefined) ||
  (event.type === 'ApprovalRequestedAgain' && event.data.cause === 'limit');

/** Whether a write went stale because observed state had changed. Only the changes are then recorded, not the state. */
export const isStaleByState = ({ type, payload }: Event): boolean =>
  type === 'ProposalWentStale' && (payload?.drift ?? []).some(({ path }) => path.startsWith('observed.'));
