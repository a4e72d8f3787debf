import { loadConfiguration, type Configuration, type Environment } from '@countersign/config';
import { InputError, messageOf, SERVICES, type ServiceName } from '@countersign/core';
import { Gate, Server } from '@countersign/http';
import { LogWatcher, PrintLog, type AppendListener } from '@countersign/log';
import { allOf, createLogger, REAL_WORLD, type RunningService } from '@countersign/process';
import { startProjector } from '@countersign/projector';
import { HeldConfiguration } from '@countersign/service';
import { isPostgresUrl, postgresServerOf } from '@countersign/store';
import { checkConnections, ConnectionPool } from '@countersign/targets';
import { Backlog, startRecalling, wakeNextService } from '@countersign/work';
import { withKeyedHashes } from './activating/keyed-hashes.ts';
import type { Statement } from './activating/record.ts';
import { adoptConfiguration } from './adopt.ts';
import { openBus } from './bus.ts';
import { mountHealth } from './health.ts';
import { keysFolderOf, locationOf, openLog, type LocalOptions, type Log } from './log.ts';
import { mountMetrics } from './metrics.ts';
import { waitOutOutage } from './outage.ts';
import { openPostgresBus, reportCautions } from './postgres.ts';
import { keepSharingPrints } from './prints.ts';
import { Readiness } from './readiness.ts';
import { startWitnessing } from './safeguards.ts';
import { startServices } from './services.ts';
import { logAppends } from './telemetry/event-log-lines.ts';
import { credentialsOf, loginsFolderOf } from './logins.ts';
import { Metrics } from './telemetry/metrics.ts';
import { startTracing } from './telemetry/tracing.ts';
import { keepUpToDate, openViews } from './views.ts';

const WATCHING_SERVICES: readonly ServiceName[] = ['proposer', 'approval', 'executor'];
const CALLING_SERVICES: readonly ServiceName[] = ['executor', 'proposer'];
/** The witness reads the rest while the process serves, so that a long log does not hold up a new host. */
const EVENTS_WITNESSED_AT_START = 5000;

export interface ServeOptions extends LocalOptions {
  readonly port: number;
  readonly host: string;
  readonly logLevel: string;
  /** Missing for the all-in-one server, which also activates its configuration. */
  readonly only?: readonly ServiceName[];
  /** Brokers. Without them the bus is PostgreSQL's if the store is, and otherwise in-process. */
  readonly kafka?: readonly string[];
  readonly publicUrl?: string;
  /** Who activates the configuration at the start, and why. They say nothing of a later reload. */
  readonly by?: string;
  readonly reason?: string;
}

interface System extends RunningService {
  readonly url: string;
  readonly log: Log;
  readonly configuration: HeldConfiguration;
  /** Never rejects: a reload that fails is logged, and the old configuration stays. */
  reload(): Promise<void>;
}

/** Composes the services that one process runs. */
export async function startSystem(
  options: ServeOptions,
  environment: Environment,
  logger = createLogger(options.logLevel),
): Promise<System> {
  const runs = (name: ServiceName) => (options.only ?? SERVICES).includes(name);
  const accesses = credentialsOf(runs);
  async function load(): Promise<Configuration> {
    const loaded = await loadConfiguration(options.config);
    for (const warning of checkConnections(loaded, environment, accesses)) logger.warn(warning);
    return loaded;
  }
  const atStart = await load();
  const { kafka } = options;
  const sharesBus = kafka !== undefined || isPostgresUrl(locationOf(options));
  // One service of a cluster that made keys of its own would start a second log.
  const mode = sharesBus && options.only ? 'write' : 'create';
  const log = await waitOutOutage(logger, () => openLog(options, mode, logger));
  const { logId, names, reader } = log;
  // The services that let callers in or writes out must also know of events that others appended.
  const witness = WATCHING_SERVICES.some(runs) ? reader.witness : undefined;
  await waitOutOutage(logger, async () => {
    await witness?.catchUp(EVENTS_WITNESSED_AT_START);
    await witness?.inspect();
  });
  const first = await withKeyedHashes(atStart, names);
  const configuration = new HeldConfiguration(reader, first);
  const servesApi = runs('proposer') || runs('approval');
  const postgres = postgresServerOf(reader.store);
  if (postgres) await waitOutOutage(logger, () => reportCautions(postgres, logger));
  const bus = await waitOutOutage(logger, () =>
    postgres && !kafka ? openPostgresBus(postgres, logger) : openBus(kafka, environment, logger, servesApi),
  );

  // The in-process bus reaches no other process, so there each one publishes the log to itself.
  const publishes = !sharesBus || runs('projector');
  const views = await waitOutOutage(logger, () =>
    openViews(log, logger, { searches: runs('approval'), publishes }),
  );
  const { search, projected } = views;
  const watcher = WATCHING_SERVICES.some(runs)
    ? await waitOutOutage(logger, () => LogWatcher.start(reader, logger))
    : undefined;

  const metricsToken = environment.COUNTERSIGN_METRICS_TOKEN?.trim() || undefined;
  const metrics = new Metrics();
  const tracing = await startTracing(environment, ['countersign', ...(options.only ?? [])].join('-'), logger);
  const readiness = new Readiness(reader, configuration, bus);
  if (watcher) readiness.dependsOn(watcher);
  const backlog = runs('proposer') ? new Backlog((code) => metrics.countOverload(code)) : undefined;
  if (backlog) watcher?.onEvent((event) => backlog.note(event));

  const shared = { logId, names, reader, watcher, bus, configuration, logger, world: REAL_WORLD };
  const wakeNext = wakeNextService(bus, logger);
  const contextOf = (service: ServiceName) => {
    const own = logger.child({ service });
    const logAppended = logAppends(own);
    const onAppended: AppendListener = (event, state) => {
      logAppended(event, state);
      metrics.countAppended(event, state);
      tracing?.traceAppended(service, event, state);
      wakeNext(event, state);
    };
    const signer = log.signer(service, {
      watcher,
      onAppended,
      onOutage: (journal) => readiness.noteOutage(journal),
    });
    readiness.signsWith(signer.journal);
    return { ...shared, logger: own, ...signer };
  };
  const caller = CALLING_SERVICES.find(runs);
  const prints = caller && watcher && new PrintLog(reader, watcher, log.signer(caller, { watcher }).journal);
  const connections = new ConnectionPool(environment, accesses, names, loginsFolderOf(options), prints);
  const server = new Server(new Gate(shared), logger, {
    // The backlog counts its own refusals, which also go out over MCP and Kafka.
    onOverload: (code) => code !== 'backlog_full' && metrics.countOverload(code),
  });
  mountHealth(server, readiness, metricsToken, servesApi);
  mountMetrics(server, metrics, metricsToken, {
    reader,
    bus,
    readiness,
    backlog,
    views,
    projects: runs('projector'),
  });

  const http = { environment, ownUrl: () => options.publicUrl ?? server.app.listeningOrigin };
  const services: RunningService[] = witness ? [startWitnessing(witness, logger)] : [];
  const keysFolder = keysFolderOf(options);
  services.push(
    ...(await startServices({
      keysFolder,
      runs,
      contextOf,
      server,
      http,
      watcher,
      connections,
      backlog,
      views,
    })),
  );
  if (search) services.push(readiness.dependsOn(keepUpToDate(search)));
  if (backlog) services.push(startRecalling(backlog, reader.store, logger));

  const stopping = new AbortController();
  let simulating: Promise<unknown> = Promise.resolve();
  function inBackground(work: (signal: AbortSignal) => Promise<unknown>): void {
    simulating = simulating
      .then(() => stopping.signal.aborted || work(stopping.signal))
      .catch((error: unknown) => {
        if (!stopping.signal.aborted)
          logger.error({ err: error }, 'Past decisions could not be compared with the new configuration.');
      });
  }
  const adopt = (next: Configuration, statement: Statement) =>
    adoptConfiguration(
      {
        log,
        logger,
        held: configuration,
        connections: accesses.length > 0 ? connections : undefined,
        activates: !options.only,
        inBackground,
      },
      next,
      statement,
    );

  // The port is taken first, so that a second server started by mistake activates nothing.
  const url = await server.app.listen({ host: options.host, port: options.port }).catch((error: unknown) => {
    throw new InputError(
      `Cannot listen on ${options.host}:${options.port}: ${messageOf(error)}. Choose another --port.`,
    );
  });
  await adopt(first, { by: options.by, reason: options.reason, occasion: 'start' });
  if (prints) services.push(keepSharingPrints(connections, configuration, logger));
  if (projected)
    services.push(
      readiness.dependsOn(
        await startProjector({ ...shared, ...projected, busIsDurable: kafka !== undefined }),
      ),
    );

  let reloading = Promise.resolve();
  return {
    url,
    log,
    configuration,
    reload: () =>
      (reloading = reloading
        .then(async () => adopt(await withKeyedHashes(await load(), names), { occasion: 'reload' }))
        .catch((error: unknown) =>
          logger.error({ err: error }, 'The reload failed. The old configuration stays.'),
        )),
    async stop() {
      stopping.abort();
      await Promise.all([server.close(), allOf(...services).stop(), simulating]);
      // Requests that came by the bus may still be using the connections.
      await bus.close();
      await Promise.all([watcher?.stop(), connections.close(), views.close(), tracing?.stop()]);
      await log.close();
    },
  };
}
