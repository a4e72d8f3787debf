import type { Keyring, SignedEvent, SignerName } from '../event.ts';
import type { Trust, TrustEvent } from './stream.ts';

/** A process acts for this long on what it last read of the keys. */
export const TRUST_LEASE_MS = 1000;

/**
 * The least time between withdrawing a key and retiring it. It outlasts the lease and an append, so that an
 * honest service has stopped signing by then, and does not spoil a stream with an event that nobody accepts.
 */
export const RETIREMENT_GRACE_MS = 3000;

/** The keys that a keyring lists before each signer's present one, which is its last unless `inUse` names another. */
export function replacedKeyIds({ keys }: Keyring, inUse: Partial<Record<SignerName, string>> = {}): string[] {
  const listed = [...keys];
  const isPresent = (signer: SignerName) => (entry: (typeof listed)[number]) =>
    entry[1].signer === signer && entry[0] === (inUse[signer] ?? entry[0]);
  return listed
    .filter(([, { signer }], index) => index < listed.findLastIndex(isPresent(signer)))
    .map(([id]) => id);
}

export function withdrawKeys({ withdrawnKeyIds }: Trust, replaced: readonly string[]): TrustEvent[] {
  const keyIds = replaced.filter((id) => !withdrawnKeyIds.has(id));
  return keyIds.length > 0 ? [{ type: 'KeysWithdrawn', data: { keyIds } }] : [];
}

/** For keys that were withdrawn at least `RETIREMENT_GRACE_MS` ago. */
export function retireKeys({ retiredAt }: Trust, withdrawn: readonly string[]): TrustEvent[] {
  const keyIds = withdrawn.filter((id) => !retiredAt.has(id));
  return keyIds.length > 0 ? [{ type: 'KeysRetired', data: { keyIds } }] : [];
}

/** Then a key may be retired at any moment, and the lease does not hold. */
export const isRotationUnderWay = ({ withdrawnKeyIds, retiredAt }: Trust): boolean =>
  withdrawnKeyIds.size > retiredAt.size;

/**
 * The events of one stream that must stand in the log before a retirement, each with that one's revision.
 * An event's own time proves nothing, since its signer chose it. The chain vouches for a key's earlier events.
 */
export function eventsToPlace(
  { retiredAt }: Trust,
  events: readonly SignedEvent[],
): { event: SignedEvent; retiredAtRevision: number }[] {
  return [...retiredAt].flatMap(([keyId, retiredAtRevision]) => {
    const event = events.findLast((candidate) => candidate.keyId === keyId);
    return event ? [{ event, retiredAtRevision }] : [];
  });
}
