import { InputError } from '@countersign/core';
import type { LogReader } from '@countersign/log';

/** The store will not let this account remove payloads. */
export class ErasureRefusedError extends InputError {}

/**
 * Called before an erasure is recorded or a payload removed. A recorded erasure hides its payloads from every reader,
 * so without the right they would look erased while their bytes stayed.
 */
export async function requireRightToErase({ store }: LogReader): Promise<void> {
  try {
    await store.requireRightToErase?.();
  } catch (cause) {
    if (!(cause instanceof InputError)) throw cause;
    throw new ErasureRefusedError(`Nothing can be erased with this account. ${cause.message}`, { cause });
  }
}
