// What a proposal needs of people, before it is known which of them a channel reaches.
import {
  askedAtMsOf,
  escalatedRoleOf,
  inWords,
  isoTime,
  requesterOf,
  rolesAskedBy,
  roundOf,
} from '@countersign/core';
import type { Proposal, Requirement } from '@countersign/core';
import type { NoticeKey } from './deliveries.ts';
import { OPERATORS, type Audience, type Notice } from './notice.ts';

/** The executor settles most unknown outcomes within moments, so people are told only after this long. */
const UNKNOWN_GRACE_MS = 3000;

const UNKNOWN_EXPLANATIONS = new Map<string | undefined, string>([
  ['accepted', ' The target has taken it, and has not yet said that it is done.'],
  ['verify_failed', ' The target reported success, but did not end up as intended.'],
  ['agent_silent', ' The agent started it, and has not said what came of it.'],
  ['agent_unsure', ' The agent performed it, and does not know whether it took effect.'],
]);

export type Need = Pick<Notice, 'type' | 'occasion' | 'aroseAtMs' | 'notBeforeMs' | 'facts'> & {
  readonly audience: Audience;
  /** `what` names the action, and its agent for those who may know that. */
  readonly headline: (what: string) => string;
  /** The rules whose votes are missing. */
  readonly rules?: readonly string[];
};

export function audienceOf(proposal: Proposal, requirements: readonly Requirement[]): Audience {
  const roles = requirements.flatMap((asked) => (asked.byRequester ? [] : rolesAskedBy(asked)));
  const requester = requirements.some(({ byRequester }) => byRequester) ? requesterOf(proposal) : null;
  return { roles, people: [], requester: requester ?? undefined };
}

const askingFor = (proposal: Proposal, requirements: readonly Requirement[]) => ({
  audience: audienceOf(proposal, requirements),
  rules: requirements.map(({ rule }) => rule),
  facts: { expiresAt: proposal.expiresAtMs && isoTime(proposal.expiresAtMs) },
});

const requestKeyOf = (round: number): NoticeKey => ({
  type: 'approval.requested',
  ...(round > 0 && { occasion: round }),
});

/** Rules that escalate at one time share a notice. */
const escalationTimesOf = (requirements: readonly Requirement[]) => [
  ...new Set(requirements.flatMap(({ escalatedAtMs }) => escalatedAtMs ?? [])),
];

/** Every notice by which a channel may have been asked about a proposal, oldest first. */
export const askingKeysOf = (proposal: Proposal): NoticeKey[] => [
  ...Array.from({ length: roundOf(proposal) + 1 }, (_, round) => requestKeyOf(round)),
  ...escalationTimesOf(proposal.requirements).map((occasion): NoticeKey => ({
    type: 'approval.escalated',
    occasion,
  })),
];

/** A role that was asked only by an escalation hears of that, and not of the request as well. */
export function requestOf(proposal: Proposal, unmet: readonly Requirement[]): Need {
  const askedAtMs = askedAtMsOf(proposal);
  const asAsked = unmet.map((asked) =>
    (asked.escalatedAtMs ?? 0) < askedAtMs ? asked : { ...asked, escalatedAtMs: undefined },
  );
  return {
    ...requestKeyOf(roundOf(proposal)),
    ...askingFor(proposal, asAsked),
    aroseAtMs: askedAtMs,
    headline: (what) => `Approval is needed for ${what}.`,
  };
}

export const escalationsOf = (proposal: Proposal, unmet: readonly Requirement[]): Need[] =>
  escalationTimesOf(unmet).map((timeMs) => {
    const escalated = unmet.filter(({ escalatedAtMs }) => escalatedAtMs === timeMs);
    const from = [...new Set(escalated.flatMap(({ role }) => role ?? []))];
    const { rules, facts } = askingFor(proposal, escalated);
    return {
      type: 'approval.escalated',
      occasion: timeMs,
      audience: { roles: escalated.flatMap((asked) => escalatedRoleOf(asked) ?? []), people: [] },
      aroseAtMs: timeMs,
      headline: (what) =>
        `Approval of ${what} is escalated to you, since votes from ${inWords(from)} are missing.`,
      rules,
      facts: { ...facts, escalatedFrom: from },
    };
  });

export const reminderOf = (proposal: Proposal, unmet: readonly Requirement[], dueMs: number): Need => ({
  type: 'approval.reminder',
  occasion: dueMs,
  ...askingFor(proposal, unmet),
  aroseAtMs: dueMs,
  headline: (what) => `Reminder: approval is still needed for ${what}.`,
});

/** Undefined unless time ran out while people were being asked. */
export function expiryOf(proposal: Proposal): Need | undefined {
  const { status, requirements, approval, updatedAtMs } = proposal;
  if (status !== 'expired' || approval || requirements.length === 0) return undefined;
  return {
    type: 'approval.expired',
    ...askingFor(proposal, requirements),
    aroseAtMs: updatedAtMs,
    headline: (what) => `Time ran out before ${what} was decided. Nothing was done.`,
  };
}

export function doubtOf({ status, code, updatedAtMs }: Proposal): Need | undefined {
  if (status !== 'unknown') return undefined;
  const common = { audience: OPERATORS, aroseAtMs: updatedAtMs, facts: { code } };
  return code === 'manual'
    ? {
        ...common,
        type: 'action.manual',
        headline: (what) => `A person must perform ${what} and record the outcome.`,
      }
    : {
        ...common,
        type: 'outcome.unknown',
        notBeforeMs: updatedAtMs + UNKNOWN_GRACE_MS,
        headline: (what) => `The outcome of ${what} is unknown.${UNKNOWN_EXPLANATIONS.get(code) ?? ''}`,
      };
}
