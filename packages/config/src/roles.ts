import {
  allowsSlack,
  isViaSlack,
  parseDurationMs,
  slackCredentialOf,
  type Requirement,
  type Staffing,
} from '@countersign/core';
import type { Rule } from './schema/policy.ts';
import { lookUp } from './faults.ts';
import { rulesAndBudgetsOf } from './schema/containment.ts';
import type { Document } from './schema/document.ts';

const BUILT_IN_ROLES = ['approver', 'operator', 'auditor'];

export interface Identity {
  readonly name: string;
  /** What the identity provider said at sign-in. Empty for a token made on the command line. */
  readonly groups: readonly string[];
  /** What a vote was cast with. */
  readonly tokenId?: string;
}

export type OidcSettings = NonNullable<NonNullable<Document['sign_in']>['oidc']>;

const rolesByGroup = (document: Document) => document.sign_in?.oidc?.groups ?? {};

export const isGoogle = (issuer: string): boolean => /^(https:\/\/)?accounts\.google\.com\b/i.test(issuer);

/** Only `sub` is case-sensitive. Only ASCII is folded, since a Kelvin sign would fold into someone else's `k`. */
export const canonicalName = (claim: string, value: string): string =>
  claim === 'sub' ? value : value.replace(/[A-Z]/g, (letter) => letter.toLowerCase());

/** What this person's votes from Slack are cast with. Undefined if they have no account there. */
export function slackCredentialIn({ people }: Document, name: string): string | undefined {
  const account = lookUp(people, name)?.slack;
  return account && slackCredentialOf(name, account);
}

/** The roles that a person holds now. Undefined if the configuration knows neither them nor one of their groups. */
export function rolesOf(
  document: Document,
  { name, groups, tokenId }: Identity,
): readonly string[] | undefined {
  if (isViaSlack({ tokenId }) && tokenId !== slackCredentialIn(document, name)) return undefined;
  const grants = [
    lookUp(document.people, name)?.roles,
    ...groups.map((group) => lookUp(rolesByGroup(document), group)),
  ].filter((roles) => roles !== undefined);
  return grants.length === 0 ? undefined : [...new Set(grants.flat())];
}

/** Whether this person may have a session. An agent's name is never a person's, whatever groups come with it. */
export const maySignIn = (document: Document, person: Identity): boolean =>
  rolesOf(document, person) !== undefined && !lookUp(document.agents, person.name);

export function knownRoles(document: Document): string[] {
  const held = Object.values(document.people).flatMap(({ roles }) => roles);
  const granted = Object.values(rolesByGroup(document)).flat();
  return [...new Set([...BUILT_IN_ROLES, ...document.roles, ...held, ...granted])];
}

export const staffingOf = (document: Document): Staffing => ({
  people: document.people,
  groupRoles: Object.values(rolesByGroup(document)).flat(),
});

export function requirementOf(rule: Rule): Requirement {
  const byRequester = rule.by === 'requester';
  return {
    rule: rule.name,
    role: rule.role ?? (byRequester ? null : 'approver'),
    quorum: rule.quorum ?? 1,
    byRequester,
    ...(rule.proof && { proof: rule.proof }),
    ...(rule.escalate && {
      escalate: { role: rule.escalate.role, afterMs: parseDurationMs(rule.escalate.after) },
    }),
    ...(rule.slack && { slack: true }),
  };
}

/** Whether the rules that ask allowed Slack when they asked, and still do. The executor would not count the vote otherwise. */
export const takesSlackVotes = (document: Document, asked: readonly Requirement[]): boolean =>
  allowsSlack(asked) &&
  asked.every(({ rule }) => rulesAndBudgetsOf(document).some(({ name, slack }) => name === rule && slack));
