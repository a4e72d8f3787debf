import { escalationDueMsOf, type Escalation } from '../authority/escalation.ts';
import { unmetRequirements } from '../authority/quorum.ts';
import type { NoteEvent } from './events.ts';
import { isOverdue, type Proposal, type Requirement, type Voter } from './proposal.ts';

export interface Escalate {
  readonly type: 'Escalate';
  readonly validVoters: readonly Voter[];
  /** What the rules ask for in the active configuration, matching or not. */
  readonly configured: readonly Requirement[];
  readonly nowMs: number;
}

/**
 * The escalations that are still to come, of the rules whose votes are missing. A change of the rules can put one off
 * or cancel it, but cannot bring one forward.
 */
export function comingEscalations(
  proposal: Proposal,
  { validVoters, configured, nowMs }: Omit<Escalate, 'type'>,
): (Escalation & { readonly dueMs: number })[] {
  if (proposal.status !== 'pending' || isOverdue(proposal, nowMs)) return [];
  return unmetRequirements(proposal.requirements, validVoters, proposal).flatMap((requirement) => {
    const { rule, escalate: recorded } = requirement;
    const present = configured.find((one) => one.rule === rule && one.escalate)?.escalate;
    if (!recorded || recorded.role !== present?.role) return [];
    const escalate = recorded.afterMs < present.afterMs ? present : recorded;
    const dueMs = escalationDueMsOf({ ...requirement, escalate }, proposal);
    return dueMs === undefined ? [] : { rule, role: escalate.role, dueMs };
  });
}

export function escalate(proposal: Proposal, command: Escalate): NoteEvent[] {
  const escalations = comingEscalations(proposal, command)
    .filter(({ dueMs }) => dueMs <= command.nowMs)
    .map(({ rule, role }) => ({ rule, role }));
  return escalations.length === 0
    ? []
    : [{ type: 'ApprovalEscalated', data: { proposalId: proposal.id, escalations } }];
}
