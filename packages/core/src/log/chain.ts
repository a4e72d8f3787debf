import { verify } from 'node:crypto';
import { fail, ok, type Result } from '../result.ts';
import { FORMAT_VERSION, hashPayload, signedBytesOf } from './event.ts';
import type { Keyring, SignedEvent, SignerName, StoredEvent, StreamHead } from './event.ts';
import { followedVoidCount } from './void.ts';

/** Says why an event's signature is not valid for this log and its keyring. `hash` must be `hashEvent(event)`. */
export function findSignatureFault(event: SignedEvent, hash: string, keyring: Keyring): string | undefined {
  if (event.format !== FORMAT_VERSION) return `format ${event.format} is not one that this version reads`;
  if (event.logId !== keyring.logId) return 'it belongs to another log';
  const key = keyring.keys.get(event.keyId);
  if (!key) return 'its signing key is not in the keyring, which may be from before a rotation';
  return verify(null, signedBytesOf(hash), key.publicKey, Buffer.from(event.signature, 'base64url'))
    ? undefined
    : 'its signature does not match its content';
}

/** Says why an event is not authentic, or nothing if it is. `permitted` are those who may sign it in its stream. */
export const findAuthenticityFault = (
  stored: StoredEvent,
  hash: string,
  keyring: Keyring,
  permitted: readonly SignerName[] | undefined,
): string | undefined =>
  findSignatureFault(stored.event, hash, keyring) ?? findContentFault(stored, keyring, permitted);

export function isPayloadAltered({ event, payload }: StoredEvent): boolean {
  try {
    return !!payload && hashPayload(payload) !== event.payloadHash;
  } catch {
    // JSON can hold what has no canonical form, such as the number 1e999.
    return true;
  }
}

/** Says why an event would not be authentic even with a valid signature. */
export function findContentFault(
  stored: StoredEvent,
  keyring: Keyring,
  permitted: readonly SignerName[] | undefined,
): string | undefined {
  const { event } = stored;
  const signer = keyring.keys.get(event.keyId)?.signer as SignerName;
  if (!permitted) return `${event.type} is not an event of this stream`;
  if (!permitted.includes(signer)) return `the ${signer} key may not sign ${event.type}`;
  if (isPayloadAltered(stored)) return 'its private payload was altered';
  return undefined;
}

/** How far a stream's chain has been verified. */
export interface ChainEnd {
  /** Its last event, void or not. Missing before the first. */
  readonly last?: StreamHead;
  /** How many void events it ends with. Missing if the reader has not seen the events before. */
  readonly voidCount?: number;
}

export const CHAIN_START: ChainEnd = { voidCount: 0 };

/**
 * The end of the chain just before this event, as the event itself states it. For a reader that begins in the middle
 * of a stream.
 */
export const chainEndBefore = ({ revision, previousHash }: SignedEvent): ChainEnd =>
  revision === 0 ? CHAIN_START : { last: { revision: revision - 1, hash: previousHash ?? '' } };

interface ChainLink {
  readonly event: SignedEvent;
  readonly hash: string;
  readonly isVoid: boolean;
}

/** Adds one event to a stream's chain, or fails with why it does not belong there. Every reader verifies with this. */
export function extendChain(
  stream: string,
  { last, voidCount }: ChainEnd,
  link: ChainLink,
): Result<ChainEnd, string> {
  const { event, hash, isVoid } = link;
  const revision = last ? last.revision + 1 : 0;
  if (event.stream !== stream) return fail('it belongs to another stream');
  if (event.revision !== revision) return fail(`revision ${revision} should stand here`);
  if (event.previousHash !== (last?.hash ?? null)) return fail('it does not follow the event before it');
  if (isVoid)
    return ok({ last: { revision, hash }, voidCount: voidCount === undefined ? undefined : voidCount + 1 });
  return voidCount === undefined || followedVoidCount(event) === voidCount
    ? ok({ last: { revision, hash }, voidCount: 0 })
    : fail('its signer saw the events before it on the other side of a key’s retirement');
}
