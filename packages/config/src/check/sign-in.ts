import { faultIf, prefixPaths, type Fault } from '../faults.ts';
import { canonicalName, isGoogle, type OidcSettings } from '../roles.ts';
import type { Document } from '../schema/document.ts';

/** OpenID Connect's profile claims, and two that Entra ID says must not identify anyone. */
const EDITABLE_CLAIMS = [
  ...['name', 'given_name', 'family_name', 'middle_name', 'nickname', 'preferred_username'],
  ...['profile', 'picture', 'website', 'gender', 'birthdate', 'zoneinfo', 'locale', 'phone_number'],
  ...['upn', 'unique_name'],
];

/** Entra ID's issuers that stand for many tenants, each of whose administrators can give out any role. */
const SHARED_TENANT =
  /^https:\/\/login\.microsoftonline\.\w+(:\d+)?\/(common|organizations|consumers)(\/|$)/i;

function validateProvider(settings: OidcSettings): Fault[] {
  const { issuer, name_claim: claim } = settings;
  return [
    ...faultIf(
      isGoogle(issuer) && claim !== 'sub' && !settings.hosted_domains,
      ['issuer'],
      'a personal Google account can carry an address at your company. Add `hosted_domains: [example.com]`, with your Workspace domain.',
    ),
    ...faultIf(
      SHARED_TENANT.test(issuer),
      ['issuer'],
      "this admits accounts from outside your organization. Put your tenant's id in the address.",
    ),
    ...faultIf(
      EDITABLE_CLAIMS.includes(claim),
      ['name_claim'],
      `${claim} can be changed, so one person could take another's name. Use email, sub, or a claim that only administrators can set.`,
    ),
  ];
}

/** Someone who had one name here and another at the provider could vote twice, or approve for their own agent. */
const validateName = (claim: string, name: string): Fault[] => [
  ...faultIf(
    claim === 'email' && !name.includes('@'),
    ['people', name],
    'people sign in by email address, so this person would have two names. Use their address here.',
  ),
  ...faultIf(
    canonicalName(claim, name) !== name,
    ['people', name],
    `people sign in under a name in lower case. Write "${canonicalName(claim, name)}".`,
  ),
];

export function validateSignIn({ sign_in: signIn, people }: Document): Fault[] {
  const settings = signIn?.oidc;
  if (!settings) return [];
  return [
    ...prefixPaths(['sign_in', 'oidc'], validateProvider(settings)),
    ...Object.keys(people).flatMap((name) => validateName(settings.name_claim, name)),
  ];
}
