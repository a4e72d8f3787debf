import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  replacedKeyIds,
  retireKeys,
  RETIREMENT_GRACE_MS,
  SIGNERS,
  TRUST,
  withdrawKeys,
} from '@countersign/core';
import type { Keyring, SignerName, Trust } from '@countersign/core';
import { keyFileOf, readSigningKey, type Journal } from '@countersign/log';

/** A rotation that was cut short has listed a key which nobody holds, so the private keys here have the last word. */
function findReplaced(folder: string, keyring: Keyring, { retiredAt }: Trust): string[] {
  const isOpen = (id: string) => !retiredAt.has(id);
  const rotated = new Set(
    replacedKeyIds(keyring)
      .filter(isOpen)
      .map((id) => keyring.keys.get(id)?.signer),
  );
  const inUse: Partial<Record<SignerName, string>> = {};
  for (const signer of SIGNERS) {
    if (rotated.has(signer) && existsSync(keyFileOf(folder, signer)))
      inUse[signer] = readSigningKey(folder, signer, keyring).id;
  }
  return replacedKeyIds(keyring, inUse).filter(isOpen);
}

/**
 * Records in the log that the keys which the keyring has replaced sign no more. That also catches up on rotations
 * that were made away from the log, by the first release, or since a backup that has been restored.
 */
export async function retireReplacedKeys(
  journal: Journal,
  folder: string,
  keyring: Keyring,
  trust: Trust,
): Promise<void> {
  const replaced = findReplaced(folder, keyring, trust);
  if (replaced.length === 0) return;
  await journal.record(TRUST, (now) => withdrawKeys(now, replaced));
  // No service starts before the log has recorded its secret, so until then there is none to wait for.
  if (trust.names) await sleep(RETIREMENT_GRACE_MS);
  await journal.record(TRUST, (now) => retireKeys(now, replaced));
}
