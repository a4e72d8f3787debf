import { faultIf, type Fault } from '../faults.ts';
import { canonicalName } from '../roles.ts';
import type { Document } from '../schema/document.ts';

/** Someone who had one name here and another at the provider could vote twice, or approve for their own agent. */
export function validateSignIn({ sign_in: signIn, people }: Document): Fault[] {
  const claim = signIn?.oidc?.name_claim;
  if (claim === undefined) return [];
  return Object.keys(people).flatMap((name) => [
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
  ]);
}
