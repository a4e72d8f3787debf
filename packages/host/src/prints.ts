import type { Configuration } from '@countersign/config';
import { startLoop, type Logger, type RunningService } from '@countersign/process';
import type { HeldConfiguration } from '@countersign/service';
import type { ConnectionPool } from '@countersign/targets';

const PAUSE_MS = 1000;

/** A failure holds nothing up here, since each write shares its own connection's prints first. */
export async function exchangePrints(pool: ConnectionPool, configuration: Configuration, logger: Logger) {
  await pool
    .for(configuration)
    .exchangePrints()
    .catch((error: unknown) =>
      logger.warn({ err: error }, 'The prints of credentials cannot be exchanged yet.'),
    );
}

/** A target may show a new key to another process as soon as its file has changed, before this one has any work. */
export const keepSharingPrints = (
  pool: ConnectionPool,
  held: HeldConfiguration,
  logger: Logger,
): RunningService =>
  startLoop({ name: 'Sharing the prints of credentials', pauseMs: PAUSE_MS, logger }, () =>
    pool.for(held.latest).sharePrints(),
  );
