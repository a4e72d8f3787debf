import { ACTIVATIONS, STOPS, TOKENS, TRUST } from '@countersign/core';
import type { LogReader, Witness } from '@countersign/log';
import { startLoop, type Logger, type RunningService } from '@countersign/process';

const WITNESS_PAUSE_MS = 1000;

/** Throws if the log has lost events, or if a stream on which every write depends cannot be trusted. */
export async function requireSafeguards(reader: LogReader): Promise<void> {
  await reader.witness?.inspect();
  await Promise.all([reader.load(STOPS), reader.load(TOKENS), reader.load(ACTIVATIONS), reader.load(TRUST)]);
}

export const startWitnessing = (witness: Witness, logger: Logger): RunningService =>
  startLoop({ name: 'Witnessing the log', pauseMs: WITNESS_PAUSE_MS, logger }, (signal) =>
    witness.keepUp(signal),
  );
