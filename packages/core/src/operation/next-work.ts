import type { ServiceName } from '../log/event.ts';
import { openReportOf } from './handover.ts';
import type { Proposal, Status } from './proposal.ts';

/** What an open proposal needs next, and from which service. */
export interface NextWork {
  readonly name: 'judge' | 'expire' | 'execute' | 'recover' | 'settle' | 'advance';
  readonly service: Extract<ServiceName, 'policy' | 'approval' | 'executor' | 'proposer'>;
  /** When it is due: at once, at the proposal's deadline, or when the running attempt's lease ends. */
  readonly at: 'once' | 'deadline' | 'lease_end';
}

const WORK_BY_STATUS: Readonly<Partial<Record<Status, NextWork>>> = {
  proposed: { name: 'judge', service: 'policy', at: 'once' },
  pending: { name: 'expire', service: 'approval', at: 'deadline' },
  approved: { name: 'execute', service: 'executor', at: 'once' },
  executing: { name: 'recover', service: 'executor', at: 'lease_end' },
  unknown: { name: 'recover', service: 'executor', at: 'once' },
  running: { name: 'advance', service: 'proposer', at: 'once' },
};

/** The executor ends a proposal that its agent never asks to start. */
const AWAITING_AGENT: NextWork = { name: 'execute', service: 'executor', at: 'deadline' };
const SETTLING: NextWork = { name: 'settle', service: 'executor', at: 'once' };

/** Undefined once the proposal has ended. `awaitsAgent` is what its latest event says of that. */
export const nextWorkIn = (status: Status, awaitsAgent = false): NextWork | undefined =>
  awaitsAgent && status === 'approved' ? AWAITING_AGENT : WORK_BY_STATUS[status];

/**
 * For a service that has loaded the proposal. An executor that is woken for one which awaits its agent looks at it too,
 * so that a stop or a preview ends it before the agent asks.
 */
export const nextWorkOf = (proposal: Proposal): NextWork | undefined =>
  openReportOf(proposal) ? SETTLING : nextWorkIn(proposal.status);

type Times = Pick<Proposal, 'updatedAtMs' | 'expiresAtMs'> & {
  readonly execution?: { readonly leaseUntilMs?: number };
};

export function dueMsOf({ at }: NextWork, { updatedAtMs, expiresAtMs, execution }: Times): number {
  switch (at) {
    case 'once':
      return updatedAtMs;
    case 'deadline':
      return expiresAtMs ?? updatedAtMs;
    case 'lease_end':
      return execution?.leaseUntilMs ?? updatedAtMs;
  }
}

/**
 * The work that is due for a proposal now. For work that is due at once no times are compared, since hosts' clocks
 * differ.
 */
export function dueWorkOf(proposal: Proposal, nowMs: number): NextWork['name'] | undefined {
  const work = nextWorkOf(proposal);
  return work && (work.at === 'once' || nowMs >= dueMsOf(work, proposal)) ? work.name : undefined;
}
