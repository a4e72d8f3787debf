import { ACTIVATIONS, currentNameOf, STOPS, TOKENS, TRUST, type IntegrityError } from '@countersign/core';
import type { LogReader, Witness } from '@countersign/log';
import { startLoop, type Logger, type RunningService } from '@countersign/process';

const WITNESS_PAUSE_MS = 1000;

/** Throws if the log has lost events, or if a stream on which every write depends cannot be trusted. */
export async function requireSafeguards(reader: LogReader): Promise<void> {
  const trust = await reader.load(TRUST);
  // A stream that is cut short, or set to expire, still reads well for a process that has its state in memory.
  await reader.witness?.inspect(
    [STOPS, TOKENS, ACTIVATIONS, TRUST].map(({ name }) => currentNameOf(trust, name)),
  );
  await Promise.all([reader.load(STOPS), reader.load(TOKENS), reader.load(ACTIVATIONS)]);
  reader.locate(TRUST);
}

/** The damaged streams that this process has met, and that no operator has set aside yet. */
export const openDamageOf = ({ damage, setAside }: LogReader): IntegrityError[] =>
  damage.list().filter(({ stream }) => !setAside.has(stream));

export function logDamage(reader: LogReader, logger: Logger): void {
  reader.damage.onFound((damage) => {
    if (!reader.setAside.has(damage.stream))
      logger.error(
        { stream: damage.stream, err: damage },
        'A stream is damaged, and nothing will act on it. Run `countersign audit verify`.',
      );
  });
}

export const startWitnessing = (witness: Witness, logger: Logger): RunningService =>
  startLoop({ name: 'Witnessing the log', pauseMs: WITNESS_PAUSE_MS, logger }, (signal) =>
    witness.keepUp(signal),
  );
