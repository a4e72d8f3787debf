import type { Keyring, SignerName } from './event.ts';
import type { Trust, TrustEvent } from './trust.ts';

/**
 * How long a process may rely on its last read of the `trust` stream, which says which keys are withdrawn or retired.
 */
export const TRUST_LEASE_MS = 1000;

/**
 * The least time between withdrawing a key and retiring it. It is longer than `TRUST_LEASE_MS`, so a process whose
 * last read showed no withdrawal knows that no further key has been retired.
 */
export const RETIREMENT_GRACE_MS = 3000;

/**
 * The ids of the keys that have been replaced: those listed before their signer's present key. The present key is the
 * signer's last, unless `inUse` names another.
 */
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

/**
 * While a key is withdrawn but not yet retired, it may be retired at any moment, so no earlier read of `trust` can be
 * relied on.
 */
export const isRotationUnderWay = ({ withdrawnKeyIds, retiredAt }: Trust): boolean =>
  withdrawnKeyIds.size > retiredAt.size;
