import { showProposalTo, type Viewer } from '../authority/visibility.ts';
import type { Refusal } from '../result.ts';
import { describeDeciders } from './attribution.ts';
import type { Proposal, Status } from './proposal.ts';

export const STANDINGS: Readonly<Record<Status, string>> = {
  proposed: 'has not been judged yet',
  pending: 'still waits for a decision',
  approved: 'is already approved',
  executing: 'is being sent',
  unknown: 'is past that point, and its outcome is not known yet',
  executed: 'has already taken effect',
  denied: 'was denied',
  rejected: 'was already rejected',
  expired: 'has expired',
  cancelled: 'was withdrawn',
  superseded: 'was replaced',
  stale: 'no longer held, and was ended',
  stopped: 'was stopped',
  previewed: 'has ended as a preview',
  failed: 'has already ended with no effect',
  running: 'is already running',
  partial: 'has already ended, with some of its steps done',
};

const LATE_ACTS = {
  vote: { code: 'not_pending', lost: 'This vote was not recorded' },
  rejection: { code: 'not_pending', lost: 'This rejection and its reason were not recorded' },
  withdrawal: { code: 'not_pending', lost: 'This withdrawal was not recorded' },
  outcome: { code: 'not_unknown', lost: 'This outcome and its reason were not recorded' },
} as const;

export type LateAct = keyof typeof LATE_ACTS;

/** Refuses a command that came too late. The refusal reveals only what the viewer could read in the proposal itself. */
export function tooLate(act: LateAct, proposal: Proposal, viewer: Viewer): Refusal {
  const { code, lost } = LATE_ACTS[act];
  const { status } = proposal;
  const { decidedBy = [], approvedBy, supersededBy } = showProposalTo(viewer, proposal) ?? {};
  const isStaff = viewer.kind === 'staff';
  return {
    code,
    message: [
      `${lost}, because the proposal ${STANDINGS[status]}.`,
      ...(supersededBy ? [`The new one is ${supersededBy}.`] : isStaff ? describeDeciders(proposal) : []),
    ].join(' '),
    facts: {
      proposalStatus: status,
      ...(isStaff && { decidedBy }),
      ...(approvedBy && { approvedBy }),
      ...(supersededBy && { supersededBy }),
    },
  };
}
