// Only the approval service compares an escalation's time with a clock. It records the escalation, and everyone else
// goes by that record.
import type { Proposal } from '../operation/proposal.ts';
import type { Requirement } from '../operation/requirement.ts';

/** A rule that now asks this role as well. */
export interface Escalation {
  readonly rule: string;
  readonly role: string;
}

/** When people were last asked. Reminders and escalations count from then. */
export const askedAtMsOf = ({ askedAgain, proposedAtMs }: Proposal): number =>
  askedAgain?.timeMs ?? proposedAtMs;

export const escalatedRoleOf = ({
  escalate,
  escalatedAtMs,
}: Pick<Requirement, 'escalate' | 'escalatedAtMs'>): string | undefined =>
  escalatedAtMs === undefined ? undefined : escalate?.role;

/** The roles whose holders a requirement asks now. Empty if it asks the requester, whatever their role. */
export const rolesAskedBy = (
  requirement: Pick<Requirement, 'role' | 'escalate' | 'escalatedAtMs'>,
): string[] => [requirement.role, escalatedRoleOf(requirement)].flatMap((role) => role ?? []);

/** Asks only the rule's own role, whatever is recorded. */
export const withoutEscalation = ({ escalate, escalatedAtMs, ...own }: Requirement): Requirement => own;

/** As a verdict gave it. */
export const beforeEscalation = ({ escalatedAtMs, ...requirement }: Requirement): Requirement => requirement;

const isEscalatedBy = ({ rule, escalate }: Requirement, escalation: Partial<Escalation>) =>
  escalate !== undefined && rule === escalation.rule && escalate.role === escalation.role;

/** Carries recorded escalations over to a new verdict, for the rules that still escalate to the same role. */
export const withEscalations = (
  asked: readonly Requirement[],
  recorded: readonly Requirement[],
): readonly Requirement[] =>
  asked.map((requirement) => {
    const same = recorded.find((one) => isEscalatedBy(requirement, { ...one, role: escalatedRoleOf(one) }));
    return same ? { ...requirement, escalatedAtMs: same.escalatedAtMs } : requirement;
  });

/** When a requirement is to escalate. Undefined if it has, or if it does not before the proposal expires. */
export function escalationDueMsOf(requirement: Requirement, proposal: Proposal): number | undefined {
  const { escalate, escalatedAtMs } = requirement;
  if (!escalate || escalatedAtMs !== undefined) return undefined;
  const dueMs = askedAtMsOf(proposal) + escalate.afterMs;
  return dueMs < (proposal.expiresAtMs ?? Infinity) ? dueMs : undefined;
}

/** Throws for an escalation that the recorded verdict did not provide for. */
export function requirementsAfter(
  { status, requirements }: Proposal,
  escalations: readonly Escalation[],
  timeMs: number,
): Requirement[] {
  const open = requirements.filter(({ escalatedAtMs }) => escalatedAtMs === undefined);
  if (status !== 'pending' || !escalations.every((one) => open.some((asked) => isEscalatedBy(asked, one))))
    throw new Error('no rule that waits for votes escalates to that role');
  return requirements.map((asked) =>
    escalations.some((one) => isEscalatedBy(asked, one)) ? { ...asked, escalatedAtMs: timeMs } : asked,
  );
}
