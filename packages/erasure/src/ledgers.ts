import { LIMITS, passOverDamage, type SignedEvent } from '@countersign/core';
import type { Eraser } from './operations.ts';
import { requireRightToErase } from './right.ts';

/**
 * Erases the ledgers that a later one has replaced. Each ledger restates the one before it, so a limit needs only its
 * latest. The latest is always kept, even if it names an erased proposal.
 */
export async function eraseReplacedLedgers(
  { reader }: Eraser,
  ledgers: readonly SignedEvent[],
): Promise<void> {
  const isReplaced = async ({ stream, revision }: SignedEvent) => {
    // A forged event must not pass for a replacement. `audit verify` reports it.
    const folded = await reader.fold({ kind: LIMITS, name: stream }).catch(passOverDamage);
    return revision >= 0 && revision < (folded?.head?.revision ?? -1);
  };
  const replaced: SignedEvent[] = [];
  for (const ledger of ledgers) if (await isReplaced(ledger)) replaced.push(ledger);
  if (replaced.length === 0) return;
  await requireRightToErase(reader);
  await reader.store.erasePayloads(replaced);
}
