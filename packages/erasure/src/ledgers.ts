import { IntegrityError, LIMITS, type SignedEvent } from '@countersign/core';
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
    try {
      const { head } = await reader.fold({ kind: LIMITS, name: stream });
      return revision >= 0 && revision < (head?.revision ?? -1);
    } catch (error) {
      // A forged event must not pass for a replacement. `audit verify` reports it.
      if (error instanceof IntegrityError) return false;
      throw error;
    }
  };
  const replaced: SignedEvent[] = [];
  for (const ledger of ledgers) if (await isReplaced(ledger)) replaced.push(ledger);
  if (replaced.length === 0) return;
  await requireRightToErase(reader);
  await reader.store.erasePayloads(replaced);
}
