import { createHash, createPrivateKey, createPublicKey, sign, verify, type KeyObject } from 'node:crypto';
import { Map as PersistentMap } from 'immutable';
import { streamOf, type Decision, type StreamKind } from '../log/stream.ts';
import { fail, ok, type Refusal, type Result } from '../result.ts';
import { hashJson } from '../values/json.ts';
import type { Tokens } from './tokens.ts';

export const PASSKEY_ID_PREFIX = 'passkey';

export const isPasskeyId = (id: string): boolean => id.startsWith(`${PASSKEY_ID_PREFIX}_`);

/** The admin's permission for one person to enrol one passkey. The passkey keeps this id, and is revoked by it. */
export interface Invitation {
  readonly passkeyId: string;
  readonly name: string;
  /** Where the inbox is. A passkey signs for this origin alone. */
  readonly origin: string;
  /** The public half of a key whose private half is only in the enrolment link. */
  readonly linkKey: string;
  readonly expiresAtMs: number;
}

/** What an authenticator made, in base64url. The public key is in the COSE format. */
export interface Credential {
  readonly id: string;
  readonly publicKey: string;
}

export interface Enrolment {
  readonly passkeyId: string;
  readonly credential: Credential;
  /** By the link's key. The approval service records enrolments, but cannot make this without the link. */
  readonly linkSignature: string;
}

interface InvitedPasskey extends Invitation {
  readonly invitedAtMs: number;
  /** Missing until the link has been used. */
  readonly credential?: Credential;
}

export type Passkey = Required<InvitedPasskey>;

/** By id. Revocations are in the stream of tokens. */
export type Passkeys = PersistentMap<string, InvitedPasskey>;

export type PasskeyEvent =
  | { readonly type: 'PasskeyInvited'; readonly data: Invitation }
  | { readonly type: 'PasskeyEnrolled'; readonly data: Enrolment };

/** What precedes an Ed25519 key's 32 bytes in PKCS #8. */
const PRIVATE_KEY_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

function keyOfLink(secret: string): KeyObject {
  const key = Buffer.concat([PRIVATE_KEY_PREFIX, createHash('sha256').update(secret).digest()]);
  return createPrivateKey({ key, format: 'der', type: 'pkcs8' });
}

export const linkKeyOf = (secret: string): string =>
  createPublicKey(keyOfLink(secret)).export({ format: 'der', type: 'spki' }).toString('base64url');

const signedBytesOf = ({ passkeyId, credential }: Omit<Enrolment, 'linkSignature'>) =>
  Buffer.from(`countersign-passkey:${hashJson({ passkeyId, credential })}`);

/** Whether an enrolment was made with the link of an invitation that was still unused. */
export function isInvited(passkeys: Passkeys, enrolment: Enrolment): boolean {
  const invited = passkeys.get(enrolment.passkeyId);
  if (!invited || invited.credential || typeof enrolment.linkSignature !== 'string') return false;
  const key = { key: Buffer.from(invited.linkKey, 'base64url'), format: 'der', type: 'spki' } as const;
  return verify(null, signedBytesOf(enrolment), key, Buffer.from(enrolment.linkSignature, 'base64url'));
}

const KIND: StreamKind<Passkeys, PasskeyEvent> = {
  name: 'passkeys',
  signers: { PasskeyInvited: ['admin'], PasskeyEnrolled: ['approval'] },
  initial: PersistentMap(),
  evolve(passkeys, event) {
    const { passkeyId } = event.data;
    switch (event.type) {
      case 'PasskeyInvited':
        return passkeys.set(passkeyId, { ...event.data, invitedAtMs: event.timeMs });
      case 'PasskeyEnrolled': {
        const invited = passkeys.get(passkeyId);
        // A forged enrolment changes nothing, so that it cannot put everyone's passkeys out of use.
        if (!invited || !isInvited(passkeys, event.data)) return passkeys;
        return passkeys.set(passkeyId, { ...invited, credential: event.data.credential });
      }
    }
  },
};

export const PASSKEYS = streamOf(KIND);

export const isEnrolled = (passkey: InvitedPasskey | undefined): passkey is Passkey =>
  passkey?.credential !== undefined;

type Revocations = Pick<Tokens, 'revoked'>;

export const usablePasskeys = (passkeys: Passkeys, { revoked }: Revocations): Passkey[] =>
  [...passkeys.values()].filter(isEnrolled).filter(({ passkeyId }) => !revoked.has(passkeyId));

/** Those of some passkeys that sign for a page's origin. A browser would only say that it found none. */
export function passkeysAt(origin: string, passkeys: readonly Passkey[]): Result<Passkey[]> {
  const here = passkeys.filter((passkey) => passkey.origin === origin);
  if (here.length > 0) return ok(here);
  const origins = [...new Set(passkeys.map((passkey) => passkey.origin))];
  const message =
    origins.length === 0
      ? 'You have no passkey. Ask an operator for a link that makes one.'
      : `Passkeys work only at the address where they were made. Open the inbox at ${origins.join(' or ')}.`;
  return fail({ code: 'passkey_required', message });
}

export interface EnrolmentLink {
  readonly passkeyId: string;
  readonly secret: string;
}

type Now = Revocations & { readonly nowMs: number };

const unusable = (message: string): Refusal => ({ code: 'unauthenticated', message });

export const INCOMPLETE_ENROLMENT_LINK = unusable(
  'This link is incomplete. Copy all of it, or ask an operator for a new one.',
);

export function refuseClosedInvitation(
  invited: InvitedPasskey,
  { revoked, nowMs }: Now,
): Refusal | undefined {
  if (revoked.has(invited.passkeyId))
    return unusable('This link was revoked. Ask an operator for a new one.');
  if (invited.credential)
    return unusable(
      'A passkey has been made with this link already. If you made it, sign in with it. If not, tell an operator at once.',
    );
  return nowMs < invited.expiresAtMs
    ? undefined
    : unusable('This link has expired. Ask an operator for a new one.');
}

/** The invitation that a link stands for, if the link can still be used. */
export function openInvitation(
  passkeys: Passkeys,
  { passkeyId, secret }: EnrolmentLink,
  now: Now,
): Result<Invitation> {
  const invited = passkeys.get(passkeyId);
  if (invited?.linkKey !== linkKeyOf(secret)) return fail(INCOMPLETE_ENROLMENT_LINK);
  const refusal = refuseClosedInvitation(invited, now);
  return refusal ? fail(refusal) : ok(invited);
}

export function enrolPasskey(
  passkeys: Passkeys,
  link: EnrolmentLink,
  credential: Credential,
  now: Now,
): Decision<PasskeyEvent> {
  const invitation = openInvitation(passkeys, link, now);
  if (!invitation.ok) return invitation;
  // Signing in finds a passkey by this id, so nobody may claim the id of another's.
  if (passkeys.some((other) => other.credential?.id === credential.id))
    return fail({ code: 'passkey_refused', message: 'That passkey is enrolled already. Make a new one.' });
  const enrolment = { passkeyId: link.passkeyId, credential };
  const linkSignature = sign(null, signedBytesOf(enrolment), keyOfLink(link.secret)).toString('base64url');
  return ok([{ type: 'PasskeyEnrolled', data: { ...enrolment, linkSignature } }]);
}
