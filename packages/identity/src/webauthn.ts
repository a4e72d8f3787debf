// The WebAuthn ceremonies. Each demands that the device verified its user, by a fingerprint, a face or a PIN.
import { fail, messageOf, ok, sha256 } from '@countersign/core';
import type { ClaimedSignature, Credential, Invitation, Passkey, Result } from '@countersign/core';
import type {
  PublicKeyCredentialCreationOptionsJSON,
  PublicKeyCredentialRequestOptionsJSON,
} from '@simplewebauthn/server';
import * as z from 'zod';

/** It takes long to load, and most processes never meet a passkey. */
const library = () => import('@simplewebauthn/server');

const siteOf = (origin: string) => new URL(origin).hostname;
const encoded = (text: string) => Buffer.from(text).toString('base64url');
const descriptorsOf = (passkeys: readonly Passkey[]) => passkeys.map(({ credential: { id } }) => ({ id }));

/** An invitation works once, so it needs no challenge of its own. */
const challengeOf = ({ linkKey }: Invitation) => `countersign-enrolment:${linkKey}`;

/** `others` are the person's passkeys, which a device must not replace with the new one. */
export async function optionsToEnrol(
  logId: string,
  invitation: Invitation,
  others: readonly Passkey[],
): Promise<PublicKeyCredentialCreationOptionsJSON> {
  return (await library()).generateRegistrationOptions({
    rpName: 'Countersign',
    rpID: siteOf(invitation.origin),
    userName: invitation.name,
    userDisplayName: invitation.name,
    // The same for each of a person's passkeys, so that a device replaces a revoked one and does not offer both.
    userID: Buffer.from(sha256(`${logId} ${invitation.name}`), 'hex'),
    challenge: challengeOf(invitation),
    excludeCredentials: descriptorsOf(others),
    authenticatorSelection: { residentKey: 'required', userVerification: 'required' },
  });
}

const bytes = (maxLength: number) => z.base64url().max(maxLength);
const signedByDevice = { credentialId: bytes(1400), clientDataJSON: bytes(2000) };

/** What a device gives when it makes a passkey, and when it signs with one. */
export const attestationSchema = z.strictObject({ ...signedByDevice, attestationObject: bytes(20_000) });
export const assertionSchema = z.strictObject({
  ...signedByDevice,
  authenticatorData: bytes(2000),
  signature: bytes(2000),
});

const asCredential = <Response>(id: string, response: Response) =>
  ({ id, rawId: id, type: 'public-key', clientExtensionResults: {}, response }) as const;

export async function readNewCredential(
  invitation: Invitation,
  { credentialId, ...response }: z.output<typeof attestationSchema>,
): Promise<Result<Credential>> {
  const { verifyRegistrationResponse } = await library();
  const refuse = (why: string) =>
    fail({ code: 'passkey_refused', message: 'This passkey was not accepted.', facts: { cause: why } });
  try {
    const { registrationInfo } = await verifyRegistrationResponse({
      response: asCredential(credentialId, response),
      expectedChallenge: encoded(challengeOf(invitation)),
      expectedOrigin: invitation.origin,
      expectedRPID: siteOf(invitation.origin),
      requireUserVerification: true,
    });
    if (!registrationInfo) return refuse('Its attestation does not verify.');
    const { id, publicKey } = registrationInfo.credential;
    return ok({ id, publicKey: Buffer.from(publicKey).toString('base64url') });
  } catch (error) {
    return refuse(messageOf(error));
  }
}

/** With no passkeys named, the device offers all that it has for the site. */
export async function optionsToSign(
  origin: string,
  challenge: string,
  passkeys: readonly Passkey[] = [],
): Promise<PublicKeyCredentialRequestOptionsJSON> {
  return (await library()).generateAuthenticationOptions({
    rpID: siteOf(origin),
    challenge,
    allowCredentials: descriptorsOf(passkeys),
    userVerification: 'required',
  });
}

export async function isGenuine({ passkey, challenge, assertion }: ClaimedSignature): Promise<boolean> {
  const { verifyAuthenticationResponse } = await library();
  const { id, publicKey } = passkey.credential;
  const verifying = verifyAuthenticationResponse({
    response: asCredential(id, assertion),
    // Passkeys that are synced between devices do not count their uses. A challenge works for one purpose instead.
    credential: { id, publicKey: Buffer.from(publicKey, 'base64url'), counter: 0 },
    expectedChallenge: encoded(challenge),
    expectedOrigin: passkey.origin,
    expectedRPID: siteOf(passkey.origin),
    requireUserVerification: true,
  });
  // The library throws for most kinds of false signature.
  return verifying.then(
    ({ verified }) => verified,
    () => false,
  );
}
