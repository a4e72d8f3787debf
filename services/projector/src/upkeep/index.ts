import { enforceRetention } from '@countersign/erasure';
import { signCheckpoint } from '@countersign/log';
import { allOf, startLoop, type RunningService } from '@countersign/process';
import type { ServiceContext } from '@countersign/service';
import type { Cursors } from '@countersign/views';
import { markOfPublished } from '../published.ts';
import { ErasureGate } from './erasure-gate.ts';
import { findLastCounted } from './last-counted.ts';
import { eraseVoidPayloads } from './void-payloads.ts';

const CHECKPOINT_PAUSE_MS = 10_000;
const RETENTION_PAUSE_MS = 5000;
const CHECKPOINT_CURSOR = 'checkpoints';

type Upkeep = ServiceContext & { readonly cursors: Cursors };

async function checkpoint(upkeep: Upkeep, signal: AbortSignal): Promise<void> {
  const hint = upkeep.cursors.get(CHECKPOINT_CURSOR) ?? (await findLastCounted(upkeep.reader, signal));
  const next = await signCheckpoint(upkeep, hint, signal, await markOfPublished(upkeep));
  if (next !== undefined) upkeep.cursors.save(CHECKPOINT_CURSOR, next);
}

async function retain(upkeep: Upkeep, gate: ErasureGate, signal: AbortSignal): Promise<void> {
  // Erasure cannot be taken back, so a configuration that is not the active one never orders it.
  const configuration = await upkeep.configuration.active();
  if (!configuration) return;
  const { retention } = configuration.document;
  if (Object.values(retention).some((kept) => kept !== 'forever')) await gate.confirmRight();
  for await (const result of enforceRetention(upkeep, retention, upkeep.world.nowMs(), signal)) {
    if (result.outcome === 'untrusted')
      upkeep.logger.error({ operationId: result.operationId }, `Not erased. ${result.message}`);
    if (result.outcome === 'reason_untrusted')
      upkeep.logger.error({ id: result.id }, `Not erased. ${result.message}`);
  }
}

/** Signs checkpoints and erases by age. Any number of projectors may do both at once. */
export function startUpkeep(upkeep: Upkeep): RunningService {
  const loop = (name: string, pauseMs: number, work: (signal: AbortSignal) => Promise<void>) =>
    startLoop({ name, pauseMs, logger: upkeep.logger }, (signal) =>
      work(signal).catch((error: unknown) => {
        if (error !== signal.reason) throw error;
      }),
    );
  const gate = new ErasureGate(upkeep);
  return allOf(
    loop('Signing a checkpoint', CHECKPOINT_PAUSE_MS, (signal) => checkpoint(upkeep, signal)),
    loop('Retention', RETENTION_PAUSE_MS, (signal) => gate.run(() => retain(upkeep, gate, signal))),
    loop('Erasing void payloads', RETENTION_PAUSE_MS, (signal) =>
      gate.run(() => eraseVoidPayloads(upkeep, signal)),
    ),
  );
}
