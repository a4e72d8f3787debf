import type { ServiceName } from '@countersign/core';
import { Server, type HttpService } from '@countersign/http';
import { LogWatcher } from '@countersign/log';
import type { RunningService } from '@countersign/process';
import { startUpkeep } from '@countersign/projector';
import type { Proposer } from '@countersign/proposer';
import type { ServiceContext } from '@countersign/service';
import { ConnectionPool } from '@countersign/targets';
import { Backlog } from '@countersign/work';
import { followSealingKeys } from './sealing-keys.ts';
import type { Views } from './views.ts';

/** What one process has opened for its services. A part is missing if none of those services needs it. */
interface Parts {
  readonly runs: (name: ServiceName) => boolean;
  readonly contextOf: (name: ServiceName) => ServiceContext;
  readonly keysFolder: string;
  readonly server: Server;
  readonly http: Pick<HttpService, 'environment' | 'ownUrl'>;
  readonly watcher: LogWatcher | undefined;
  readonly connections: ConnectionPool;
  readonly backlog: Backlog | undefined;
  readonly views: Views;
}

/** Starts the services that this process runs. Each is imported on demand, so a process loads only its own. */
export async function startServices(parts: Parts): Promise<RunningService[]> {
  const { runs, contextOf, server, http, watcher, connections, backlog } = parts;
  const { search, projected } = parts.views;
  const services: RunningService[] = [];
  let verdictStep: Proposer['verdictStep'];
  if (runs('policy')) {
    const policy = await import('@countersign/policy');
    const context = contextOf('policy');
    services.push(await policy.startPolicy(context));
    verdictStep = watcher && (() => policy.verdictStep(context, watcher));
  }
  if (runs('proposer') && watcher) {
    const { startProposer } = await import('@countersign/proposer');
    const findSealingKey = followSealingKeys(parts.keysFolder);
    const own = { watcher, connections, backlog, verdictStep, findSealingKey };
    const proposer = { ...contextOf('proposer'), ...http, ...own };
    services.push(await startProposer(proposer, server));
  }
  if (runs('approval') && watcher && search) {
    const { startApproval } = await import('@countersign/approval');
    const { startConsole } = await import('@countersign/console');
    const approval = { ...contextOf('approval'), ...http, watcher, search };
    services.push(await startApproval(approval, server), await startConsole(approval, server));
  }
  if (runs('executor') && watcher) {
    const { startExecutor } = await import('@countersign/executor');
    services.push(await startExecutor({ ...contextOf('executor'), watcher, connections }));
  }
  if (runs('projector') && projected) services.push(startUpkeep({ ...contextOf('projector'), ...projected }));
  return services;
}
