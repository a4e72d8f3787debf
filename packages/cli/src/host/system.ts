import { startApproval } from '@countersign/approval';
import { createInProcessBus } from '@countersign/bus';
import { loadConfiguration, type Configuration, type Environment } from '@countersign/config';
import { InputError, messageOf, SERVICES, type ServiceName } from '@countersign/core';
import { startExecutor } from '@countersign/executor';
import { Gate, Server } from '@countersign/http';
import { startPolicy } from '@countersign/policy';
import { Views } from '@countersign/projections';
import { startProjector, startUpkeep } from '@countersign/projector';
import { startProposer } from '@countersign/proposer';
import { ConnectionPool, type Access } from '@countersign/resolver';
import {
  activate,
  allOf,
  createLogger,
  HeldConfiguration,
  logAppends,
  LogWatcher,
  REAL_WORLD,
} from '@countersign/runtime';
import type { RunningService } from '@countersign/runtime';
import type { LocalOptions } from '../options.ts';
import { mountHealth } from './health.ts';
import { openLog, type Log } from './log.ts';

export interface ServeOptions extends LocalOptions {
  readonly port: number;
  readonly host: string;
  readonly logLevel: string;
  /** Missing for the all-in-one server, which also activates its configuration. */
  readonly only?: readonly ServiceName[];
}

export interface System extends RunningService {
  readonly url: string;
  readonly log: Log;
  readonly configuration: HeldConfiguration;
  /** Never rejects: a reload that fails is logged, and the old configuration stays. */
  reload(): Promise<void>;
}

/** Composes the services that one process runs. */
export async function startSystem(options: ServeOptions, environment: Environment): Promise<System> {
  const runs = (name: ServiceName) => (options.only ?? SERVICES).includes(name);
  const logger = createLogger(options.logLevel);
  const first = await loadConfiguration(options.config);
  const log = await openLog(options, 'create');
  const { logId, reader } = log;
  const configuration = new HeldConfiguration(reader, first);
  const bus = createInProcessBus((error) => logger.error({ err: error }, 'A message could not be handled.'));
  const accesses: Access[] = runs('executor') ? ['read', 'write'] : runs('proposer') ? ['read'] : [];
  const connections = new ConnectionPool(environment, accesses);
  const views = new Views(log.viewsFile, reader, logger);
  await views.resetIfAhead();
  const watcher = new LogWatcher(reader, logger, await reader.store.head());

  const shared = { logId, reader, bus, configuration, logger, world: REAL_WORLD };
  const contextOf = (service: ServiceName) => {
    const own = logger.child({ service });
    return { ...shared, logger: own, ...log.signer(service, logAppends(own)) };
  };
  const server = new Server(new Gate(shared), logger);
  mountHealth(server, configuration, bus);

  const http = { watcher, environment, ownUrl: () => server.app.listeningOrigin };
  const services: RunningService[] = [];
  if (runs('proposer'))
    services.push(await startProposer({ ...contextOf('proposer'), ...http, connections }, server));
  if (runs('policy')) services.push(await startPolicy(contextOf('policy')));
  if (runs('approval'))
    services.push(await startApproval({ ...contextOf('approval'), ...http, views }, server));
  if (runs('executor'))
    services.push(await startExecutor({ ...contextOf('executor'), watcher, connections }));
  if (runs('projector')) services.push(startUpkeep({ ...contextOf('projector'), views }));

  async function adopt(next: Configuration): Promise<void> {
    const missing = accesses.length > 0 ? connections.for(next).missingVariables() : [];
    for (const name of missing) logger.warn(`${name} is not set, so whatever needs it will be refused.`);
    for (const warning of next.warnings) logger.warn(warning);
    configuration.replace(next);
    if (!options.only) await activate(log.signer('admin', logAppends(logger)).journal, next);
    logger.info({ configurationHash: next.hash }, 'Loaded the configuration.');
  }

  // The port is taken first, so that a second server started by mistake activates nothing.
  const url = await server.app.listen({ host: options.host, port: options.port }).catch((error: unknown) => {
    throw new InputError(
      `Cannot listen on ${options.host}:${options.port}: ${messageOf(error)}. Choose another --port.`,
    );
  });
  await adopt(first);
  // The in-process bus reaches no other process, so each one publishes the log to itself.
  services.push(await startProjector({ ...shared, views, busIsDurable: false }));

  let reloading = Promise.resolve();
  return {
    url,
    log,
    configuration,
    reload: () =>
      (reloading = reloading
        .then(async () => adopt(await loadConfiguration(options.config)))
        .catch((error: unknown) =>
          logger.error({ err: error }, 'The reload failed. The old configuration stays.'),
        )),
    async stop() {
      await Promise.all([server.close(), allOf(...services).stop()]);
      await Promise.all([watcher.stop(), bus.close(), connections.close(), views.close()]);
      await log.close();
    },
  };
}
