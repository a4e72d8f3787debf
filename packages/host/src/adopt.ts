import type { Configuration } from '@countersign/config';
import type { Logger } from '@countersign/process';
import { HeldConfiguration } from '@countersign/service';
import { ConnectionPool } from '@countersign/targets';
import type { Statement } from './activating/record.ts';
import { activateKeepingStops, recordImpact } from './activation.ts';
import type { Log } from './log.ts';
import { exchangePrints } from './prints.ts';
import { logAppends } from './telemetry/event-log-lines.ts';

interface Adopter {
  readonly log: Log;
  readonly logger: Logger;
  readonly held: HeldConfiguration;
  /** Missing in a process that calls no target. */
  readonly connections: ConnectionPool | undefined;
  /** Only the all-in-one server does. Separate services wait for `countersign activate`. */
  readonly activates: boolean;
  /** Runs work that nothing waits for, until the process stops. */
  readonly inBackground: (work: (signal: AbortSignal) => Promise<unknown>) => void;
}

/** Hands a configuration to this process's services, at the start or on a reload. */
export async function adoptConfiguration(
  { log, logger, held, connections, activates, inBackground }: Adopter,
  next: Configuration,
  statement: Statement,
): Promise<void> {
  for (const name of connections?.for(next).missingVariables() ?? [])
    logger.warn(`${name} is not set, so whatever needs it will be refused.`);
  for (const warning of next.warnings) logger.warn(warning);
  // `active` makes `held` remember the configuration in use, which it may not have been asked for since its activation.
  if (next !== held.latest) await held.active();
  held.replace(next);
  if (activates) {
    const { journal } = log.signer('admin', { onAppended: logAppends(logger) });
    const admin = { reader: log.reader, names: log.names, journal };
    const { recordId, isFirst } = await activateKeepingStops(admin, next, statement);
    if (recordId !== undefined && !isFirst)
      inBackground(async (signal) => {
        const { impactOf } = await import('@countersign/console');
        await recordImpact(admin, recordId, await impactOf(log.reader, next, { signal }));
      });
    else if (recordId === undefined && (statement.by ?? statement.reason) !== undefined)
      logger.warn('This configuration was active already, so --by and --reason are not recorded.');
  }
  if (connections) await exchangePrints(connections, next, logger);
  logger.info({ configurationHash: next.hash }, 'Loaded the configuration.');
}
