import { parseDurationMs, type NoticeType } from '@countersign/core';
import { faultIf, faultIfUnknown, type Fault } from '../faults.ts';
import { knownRoles, requirementOf, staffingOf } from '../roles.ts';
import { ruleOfLimit } from '../schema/containment.ts';
import type { Document } from '../schema/document.ts';
import { DEFAULT_EXPIRY, type Rule } from '../schema/policy.ts';

const faultIfTooLate = (path: Fault['path'], after: string, { expires = DEFAULT_EXPIRY }: Rule) =>
  faultIf(
    parseDurationMs(after) >= parseDurationMs(expires),
    path,
    `${after} never comes, since the proposal expires after ${expires}. Shorten it, or lengthen \`expires\`.`,
  );

const MIN_REMIND_MS = 60_000;
const MAX_FAST_REMINDERS = 100;

/** A short interval is harmless where the proposal expires soon. An escalation comes once, so it cannot flood. */
function faultIfFlooding(remind: string, { expires = DEFAULT_EXPIRY }: Rule): Fault[] {
  const everyMs = parseDurationMs(remind);
  const count = Math.ceil(parseDurationMs(expires) / everyMs) - 1;
  return faultIf(
    everyMs < MIN_REMIND_MS && count > MAX_FAST_REMINDERS,
    ['remind'],
    `every ${remind} would send up to ${count.toLocaleString('en')} reminders of one proposal. Write 1m or more.`,
  );
}

const holdersOf = ({ people }: Document, role: string) =>
  Object.values(people).filter(({ roles }) => roles.includes(role));

/** The channels that get this type of notice about a rule's own role, or about its requester. */
function channelsFor({ notifications }: Document, rule: Rule, type: NoticeType) {
  const { role, byRequester } = requirementOf(rule);
  return Object.values(notifications).filter(
    ({ events, roles, people, requesters }) =>
      events.includes(type) && (byRequester ? requesters || people.length > 0 : roles.includes(role ?? '')),
  );
}

function reminderFaults(document: Document, rule: Rule, remind: string): Fault[] {
  const audience = rule.by ? '`requesters: true`' : `\`roles: [${requirementOf(rule).role ?? ''}]\``;
  return [
    ...faultIfTooLate(['remind'], remind, rule),
    ...faultIfFlooding(remind, rule),
    ...faultIf(
      channelsFor(document, rule, 'approval.reminder').length === 0,
      ['remind'],
      `no channel would get these reminders. Add one under \`notifications\` with ${audience}. If it lists \`events\`, add approval.reminder.`,
    ),
  ];
}

function escalationFaults(document: Document, rule: Rule, { after, role }: NonNullable<Rule['escalate']>) {
  if (rule.by)
    return faultIf(
      true,
      ['escalate'],
      "nobody can answer in the requester's place. Remove it, or remove `by`.",
    );
  const path = ['escalate', 'role'];
  const unknown = faultIfUnknown(path, 'role', role, knownRoles(document));
  const isGranted = !rule.proof && staffingOf(document).groupRoles.includes(role);
  return [
    ...faultIfTooLate(['escalate', 'after'], after, rule),
    ...unknown,
    ...faultIf(role === requirementOf(rule).role, path, `the rule asks ${role} already. Name another role.`),
    ...faultIf(
      unknown.length === 0 && !isGranted && holdersOf(document, role).length === 0,
      path,
      `nobody${rule.proof ? ' who can sign with a passkey' : ''} has the role "${role}", so this would reach no one. Give it to someone under \`people\`.`,
    ),
  ];
}

function slackFaults(document: Document, rule: Rule): Fault[] {
  if (rule.proof)
    return faultIf(true, ['slack'], 'a passkey cannot sign in Slack. Remove it, or remove `proof`.');
  if (rule.by)
    return faultIf(true, ['slack'], 'a requester cannot answer in Slack. Remove it, or remove `by`.');
  const role = requirementOf(rule).role ?? '';
  return [
    ...faultIf(
      !channelsFor(document, rule, 'approval.requested').some(
        ({ type, include_private }) => type === 'slack_app' && include_private,
      ),
      ['slack'],
      `no channel would show the buttons. Add one with \`type: slack_app\`, \`roles: [${role}]\` and \`include_private: true\`.`,
    ),
  ];
}

/** Finds reminders, escalations and approvals from Slack that could never happen. */
export function validateReach(document: Document, rule: Rule): Fault[] {
  const { then, remind, escalate, slack } = rule;
  if (then !== 'ask') {
    return (['remind', 'escalate', 'slack'] as const).flatMap((key) =>
      faultIf(key in rule, [key], `does not apply to \`then: ${then}\`. Remove it, or change \`then\`.`),
    );
  }
  return [
    ...(remind ? reminderFaults(document, rule, remind) : []),
    ...(escalate ? escalationFaults(document, rule, escalate) : []),
    ...(slack ? slackFaults(document, rule) : []),
  ];
}

/** These are only warnings. The inbox still serves, and taking someone's Slack account away must never fail. */
export function findUnreached(document: Document): Fault[] {
  const channels = Object.values(document.notifications);
  const placed = [
    ...document.policy.map((rule, index) => ({ rule, path: ['policy', index] })),
    ...document.limits.map((limit, index) => ({ rule: ruleOfLimit(limit), path: ['limits', index] })),
  ];
  return placed.flatMap(({ rule, path }) => {
    const [own, other] = [requirementOf(rule).role ?? '', rule.escalate?.role];
    return [
      ...faultIf(
        other !== undefined &&
          !channels.some(
            ({ roles, events }) => roles.includes(other) && events.includes('approval.escalated'),
          ),
        [...path, 'escalate'],
        `no channel tells the role ${other ?? ''} of this escalation, so its holders see it only in the inbox.`,
      ),
      ...faultIf(
        rule.slack && !holdersOf(document, own).some(({ slack }) => slack),
        [...path, 'slack'],
        `nobody with the role ${own} has \`slack\` under \`people\`, so none of them can vote there.`,
      ),
    ];
  });
}
