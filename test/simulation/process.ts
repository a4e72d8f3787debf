import { startApproval } from '@countersign/approval';
import { IntegrityError, Names, StoreUnavailableError } from '@countersign/core';
import { startExecutor } from '@countersign/executor';
import { Gate } from '@countersign/http';
import { Journal, LogReader, LogWatcher, Witness } from '@countersign/log';
import { startPolicy, verdictStep } from '@countersign/policy';
import { startProjector } from '@countersign/projector';
import { startProposer } from '@countersign/proposer';
import { keepUpToDate, openViews } from '@countersign/host/views';
import { HeldConfiguration } from '@countersign/service';
import { ConnectionPool } from '@countersign/targets';
import { wakeNextService } from '@countersign/work';
import { Cancellations } from '../../services/proposer/src/mcp/cancellations.ts';
import { BusError } from './bus.ts';
import { kernel } from './kernel.ts';
import { LOG_ID } from './keys.ts';
import { newWitnessFile } from './witness-file.ts';
import { ENVIRONMENT } from './rules.ts';

const NAMES = new Names(LOG_ID, 'the secret of a simulated log', false);

/** An error that no injected fault explains is a bug, even where production survives it. */
export function reportError(run, host, error) {
  const isInjected =
    error instanceof StoreUnavailableError ||
    error instanceof BusError ||
    (error instanceof IntegrityError && run.history.isHalted(error.stream));
  if (!isInjected) kernel.violate('errors', `${host.name}: ${error?.stack ?? error}`);
  else if (error instanceof IntegrityError) kernel.note('forgery refused', error.message);
}

function loggerFor(run, host) {
  const ignore = () => undefined;
  const report = (fields) => fields?.err && reportError(run, host, fields.err);
  const logger = { debug: ignore, info: ignore, warn: report, error: report, child: () => logger };
  return logger;
}

export function openLog({ keys }, store, host, witness?) {
  const reader = new LogReader(store, keys.keyring, witness);
  const world = { nowMs: () => host.clockMs(), randomUuid: () => kernel.random.uuid() };
  const signer = (name, key = keys.follow(name, reader, host), options = {}) => ({
    key,
    journal: new Journal(reader, key, world, options),
  });
  return { reader, world, signer };
}

/** Composes a process as `countersign serve` does, with nothing in memory that another process has. */
export async function startProcess(run, host, { services, viewFiles, store, bus, busIsDurable }) {
  const runs = (name) => services.includes(name);
  const logger = loggerFor(run, host);
  const isWatching = ['proposer', 'approval', 'executor'].some(runs);
  const witness = isWatching ? new Witness(store, newWitnessFile()) : undefined;
  await witness?.catchUp();
  const { reader, world, signer } = openLog(run, store, host, witness);
  const configuration = (host.configuration = new HeldConfiguration(reader, run.deployedConfiguration));
  const connections = new ConnectionPool(ENVIRONMENT, runs('executor') ? ['read', 'write'] : ['read'], NAMES);
  // With small batches, a view that was deleted has history to fill in.
  const views = await openViews({ viewFiles, reader, batchSize: 24 }, logger, {
    searches: runs('approval'),
    publishes: runs('projector'),
  });
  const { search, projected } = views;
  const watcher = isWatching ? await LogWatcher.start(reader, logger) : undefined;

  const shared = { logId: LOG_ID, names: NAMES, reader, bus, configuration, logger, world };
  const http = { environment: ENVIRONMENT, ownUrl: () => 'http://127.0.0.1:7411' };
  const options = { watcher, onAppended: wakeNextService(bus, logger) };
  const contextOf = (name) => ({
    ...shared,
    ...http,
    ...signer(name, undefined, options),
    watcher,
    connections,
    search,
  });
  const policy = runs('policy') && contextOf('policy');
  const routes = new Map();
  const server = {
    gate: new Gate({ ...shared, watcher }),
    // Simulated callers use only the API's routes, and neither a customer's page nor Slack.
    app: { post() {}, register() {} },
    mount(service, mounted) {
      for (const route of mounted) routes.set(route.name, { service, route });
    },
  };
  if (runs('proposer')) {
    const proposer = {
      ...contextOf('proposer'),
      ...(policy && { verdictStep: () => verdictStep(policy, watcher) }),
    };
    await startProposer(proposer, server);
    const { service } = routes.get('propose');
    routes.set('mcp', { service, cancellations: new Cancellations(service) });
  }
  if (policy) await startPolicy(policy);
  if (runs('approval')) await startApproval(contextOf('approval'), server);
  if (runs('executor')) await startExecutor(contextOf('executor'));
  if (runs('projector')) await startProjector({ ...shared, ...projected, busIsDurable });
  if (search) keepUpToDate(search);
  Object.assign(host, { gate: server.gate, routes, search, openWork: projected?.openWork });
}
