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

/**
 * The keys that were replaced and are not yet retired. An interrupted rotation may have listed a key that nobody
 * holds, so the private keys in the folder decide which one is in use.
 */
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
 * Withdraws and then retires, in the log, each key that the keyring has replaced. This also catches up on rotations
 * that the log lacks: those made without access to it, by the first release, or after a backup that has been
 * restored.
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
  // The pause lets running services notice the withdrawal. None can be running before the log has recorded its names'
  // secret.
  if (trust.names) await sleep(RETIREMENT_GRACE_MS);
  await journal.record(TRUST, (now) => retireKeys(now, replaced));
}
