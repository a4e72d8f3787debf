import { canonicalName, isGoogle, lookUp, maySignIn, personName } from '@countersign/config';
import type { Document, Identity, OidcSettings } from '@countersign/config';
import { fail, ok, type Result } from '@countersign/core';
import type { SignInRefusal } from './oidc-failures.ts';

const MAX_QUOTED_GROUPS = 10;
const MAX_QUOTED_LENGTH = 100;
/** Gmail accounts have no hosted domain, yet nobody but Google can give out their addresses. */
export const GMAIL = 'gmail.com';

export type ProviderClaims = Readonly<Record<string, unknown>>;

export interface Answers {
  readonly idToken: ProviderClaims;
  /** Empty unless `needsUserInfo`. */
  readonly userInfo: ProviderClaims;
}

export interface ProviderPerson extends Identity {
  /** For an operator: why this person may lack some of their roles. */
  readonly warning?: string;
}

const NEEDS_SETTING_UP =
  'Countersign did not get what it needs from your sign-in service. An operator can put this right.';

const refuse = (message: string, cause: string) => fail({ code: 'forbidden', message, cause });

function quoted(value: unknown): string {
  const text = JSON.stringify(value);
  return text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}…` : text;
}

/**
 * Whether these claims vouch for their own `email`. Undefined if they do not say. Cognito writes the answer as text,
 * and Entra ID calls it `xms_edov` and sometimes writes "1".
 */
function vouchesForEmail({ email, email_verified: verified, xms_edov: domainVerified }: ProviderClaims) {
  const answer = verified ?? domainVerified;
  if (typeof email !== 'string' || answer === undefined) return undefined;
  return answer === true || answer === 'true' || answer === '1';
}

/** Past 200 groups, Entra ID sends only a pointer to them. */
function hasGroupsOverage({ _claim_names: pointers, hasgroups }: ProviderClaims, claim: string): boolean {
  const isPointedTo = typeof pointers === 'object' && pointers !== null && claim in pointers;
  return isPointedTo || (claim === 'groups' && hasgroups === true);
}

const usesGroups = ({ groups }: OidcSettings) => Object.keys(groups).length > 0;

export function needsUserInfo(idToken: ProviderClaims, settings: OidcSettings): boolean {
  const { name_claim: nameClaim, groups_claim: groupsClaim } = settings;
  const hasName = nameClaim === 'email' ? vouchesForEmail(idToken) !== undefined : nameClaim in idToken;
  const answersForGroups = groupsClaim in idToken || hasGroupsOverage(idToken, groupsClaim);
  return !hasName || (usesGroups(settings) && !answersForGroups);
}

/** An address counts only beside its own verification, so one source cannot vouch for the other's address. */
function verifiedEmailIn({ idToken, userInfo }: Answers): Result<unknown, SignInRefusal> {
  const sources = [idToken, userInfo];
  const denying = sources.find((claims) => vouchesForEmail(claims) === false);
  if (denying)
    return refuse(
      "Your sign-in service has not verified this account's email address, so Countersign cannot tell whose it is.",
      `The provider says that ${quoted(denying.email)} is not verified. Verify it there.`,
    );
  const vouching = sources.find(vouchesForEmail);
  if (vouching) return ok(vouching.email);
  return refuse(
    NEEDS_SETTING_UP,
    'The provider sent an email address but no `email_verified`. In Entra ID, add the optional claim `xms_edov` to the ID token. Otherwise set `name_claim` to a claim that nobody can edit, such as `sub`.',
  );
}

function nameIn(answers: Answers, { name_claim: claim }: OidcSettings): Result<string, SignInRefusal> {
  const sent = answers.idToken[claim] ?? answers.userInfo[claim];
  if (sent === undefined || sent === null)
    return refuse(
      NEEDS_SETTING_UP,
      `The provider sent no \`${claim}\`. Check \`name_claim\` and \`scopes\`, and that this account has one.`,
    );
  const trusted = claim === 'email' ? verifiedEmailIn(answers) : ok(sent);
  if (!trusted.ok) return trusted;
  const name = personName.safeParse(trusted.value);
  if (name.success) return ok(canonicalName(claim, name.data));
  return refuse(
    NEEDS_SETTING_UP,
    `The provider's \`${claim}\` is ${quoted(trusted.value)}, which is neither an email address nor a name without spaces. Check \`name_claim\`.`,
  );
}

/**
 * Anyone can open a personal Google account under their work address, and it stays "verified" after they have left.
 * Only `hd` says that the company manages the account.
 */
function refuseOtherDomain({ iss, hd, email }: ProviderClaims, settings: OidcSettings) {
  const { hosted_domains: listed, name_claim: claim } = settings;
  if (!listed && (claim === 'sub' || !isGoogle(String(iss)))) return undefined;
  const isGmail = typeof email === 'string' && email.toLowerCase().endsWith(`@${GMAIL}`);
  const domain = hd ?? (isGmail ? GMAIL : undefined);
  if (typeof domain === 'string' && listed?.includes(domain.toLowerCase())) return undefined;
  return refuse(
    'This account is not one that your organization manages. Use your work account.',
    domain === undefined
      ? 'The token has no `hd`, so it is for a personal account, whatever its address. Only accounts of `hosted_domains` may sign in.'
      : `The account's domain, ${quoted(domain)}, is not under \`hosted_domains\`.`,
  );
}

function whyNoRole(name: string, sent: readonly string[], settings: OidcSettings): string {
  const notListed = `${name} is not under \`people\``;
  if (!usesGroups(settings)) return `${notListed}, and \`groups\` gives no roles.`;
  if (sent.length === 0)
    return `${notListed}, and the provider sent no groups in \`${settings.groups_claim}\`. If they are in one, check \`groups_claim\` and \`scopes\`.`;
  const shown = sent.slice(0, MAX_QUOTED_GROUPS).map(quoted).join(', ');
  const more = sent.length > MAX_QUOTED_GROUPS ? ` and ${sent.length - MAX_QUOTED_GROUPS} more` : '';
  return `${notListed}, and none of their groups is under \`groups\`. The provider writes them as ${shown}${more}.`;
}

/** Who the provider says this is, or why they cannot sign in. */
export function personIn(
  answers: Answers,
  settings: OidcSettings,
  document: Document,
): Result<ProviderPerson, SignInRefusal> {
  const { idToken, userInfo } = answers;
  const named = refuseOtherDomain(idToken, settings) ?? nameIn(answers, settings);
  if (!named.ok) return named;
  const [name, claim] = [named.value, settings.groups_claim];
  const sent = [idToken[claim] ?? userInfo[claim]].flat().filter((group) => typeof group === 'string');
  // Only groups that mean something here are kept, since votes are public events and cookies are small.
  const groups = [...new Set(sent.filter((group) => lookUp(settings.groups, group)))];
  const overage =
    usesGroups(settings) && hasGroupsOverage(idToken, claim)
      ? `The provider left the groups of ${name} out, because there are too many (a groups overage). In Entra ID, use app roles, or send only the groups that are assigned to the application.`
      : undefined;

  if (maySignIn(document, { name, groups })) return ok({ name, groups, warning: overage });
  if (lookUp(document.agents, name))
    return refuse(
      `The name ${name} is taken in Countersign. An operator can put this right.`,
      `${name} is the name of an agent, so no person can have it. Rename the agent.`,
    );
  if (overage)
    return refuse(
      'Your sign-in service left your groups out, because there are more than it can send. An operator can put this right.',
      overage,
    );
  return refuse(
    `${name} has no role in Countersign. Use another account, or ask an operator for access.`,
    whyNoRole(name, sent, settings),
  );
}
