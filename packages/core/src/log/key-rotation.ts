import type { Keyring, SignerName } from './event.ts';
import type { Trust, TrustEvent } from './trust.ts';

/** A process acts for this long on what it last read of the keys. */
export const TRUST_LEASE_MS = 1000;

/**
 * The least time between withdrawing a key and retiring it. It outlasts the lease, so whoever holds a lease
 * knows that no further key has been retired.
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
