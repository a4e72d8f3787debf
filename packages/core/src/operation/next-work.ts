import type { ServiceName } from '../log/event.ts';
import type { Proposal, Status } from './proposal.ts';

/** What an open proposal needs next, and from which service. */
export interface NextWork {
  readonly name: 'judge' | 'expire' | 'execute' | 'recover';
  readonly service: Extract<ServiceName, 'policy' | 'approval' | 'executor'>;
  /** The moment that it waits for: the proposal's deadline, or the end of a running attempt's lease. */
  readonly at: 'once' | 'deadline' | 'lease_end';
}

const WORK_BY_STATUS: Readonly<Partial<Record<Status, NextWork>>> = {
  proposed: { name: 'judge', service: 'policy', at: 'once' },
  pending: { name: 'expire', service: 'approval', at: 'deadline' },
  approved: { name: 'execute', service: 'executor', at: 'once' },
  executing: { name: 'recover', service: 'executor', at: 'lease_end' },
  unknown: { name: 'recover', service: 'executor', at: 'once' },
};

/** Nothing, once the proposal has ended. */
export const nextWorkIn = (status: Status): NextWork | undefined => WORK_BY_STATUS[status];

export function dueMsOf({ at }: NextWork, { updatedAtMs, expiresAtMs, execution }: Proposal): number {
  switch (at) {
    case 'once':
      return updatedAtMs;
    case 'deadline':
      return expiresAtMs ?? updatedAtMs;
    case 'lease_end':
      return execution?.leaseUntilMs ?? updatedAtMs;
  }
}

/** The task that a proposal needs now. A task that is due at once does not depend on whose clock is ahead. */
export function dueWorkOf(proposal: Proposal, nowMs: number): NextWork['name'] | undefined {
  const work = nextWorkIn(proposal.status);
  return work && (work.at === 'once' || nowMs >= dueMsOf(work, proposal)) ? work.name : undefined;
}
