import { SERVICES, TOKENS } from '@countersign/core';
import { activate } from '@countersign/runtime';
import { StoreUnavailableError } from '@countersign/store';
import { ModelBus } from './bus.ts';
import { WRITE_WEIGHT } from './faults.ts';
import { Host, kernel } from './kernel.ts';
import { tokenIdOf } from './keys.ts';
import { openLog, reportError, startProcess } from './process.ts';
import { emptyFile } from './stand-ins/sqlite.ts';
import { connectStore } from './store.ts';

const makeError = () => new StoreUnavailableError('The store is away.');
const READ = { server: 'store', makeError };
const APPEND = { ...READ, isChange: true };
const RISKY_READ = { ...READ, weight: WRITE_WEIGHT };
const RISKY_APPEND = { ...APPEND, weight: WRITE_WEIGHT };

/** The processes of one run, and the administrator's shell, which no fault reaches. */
export class Cluster {
  /** The latest life of each process. */
  hosts = [];
  activationsUnderWay = 0;
  reloadedByMs = 0;

  constructor(run) {
    const { random } = kernel;
    this.run = run;
    this.bus = new ModelBus(run.faults);
    this.admin = new Host('admin');
    this.adminJournal = openLog(this.storeFor(this.admin), this.admin).signer('admin').journal;

    this.isAllInOne = random.chance(0.3);
    kernel.note(this.isAllInOne ? 'shape: all-in-one servers' : 'shape: separate services');
    const countOf = (service) => (service === 'executor' ? random.between(2, 3) : random.between(1, 2));
    const layout = this.isAllInOne
      ? [SERVICES, SERVICES]
      : SERVICES.flatMap((service) => Array(countOf(service)).fill([service]));
    const sharesViews = random.chance(0.5);
    layout.forEach((services, place) => {
      const viewsFile = `views-${sharesViews ? 0 : place}`;
      emptyFile(viewsFile);
      const skewMs = random.between(-run.clockSpreadMs / 2, run.clockSpreadMs / 2);
      this.boot({ place, services, viewsFile, skewMs, ownsViews: !sharesViews, life: 1 }, 0);
    });
  }

  storeFor(host) {
    const { faults, log } = this.run;
    return connectStore(log, {
      read(work) {
        // The read after a start is the last step before the request leaves.
        const call = host.hasJustStarted ? RISKY_READ : READ;
        host.hasJustStarted = false;
        return faults.call(host, call, work);
      },
      append([{ event }], work) {
        const isStart = event.type === 'ExecutionStarted';
        return faults.call(host, event.type.startsWith('Execution') ? RISKY_APPEND : APPEND, () => {
          const result = work(host);
          host.hasJustStarted = isStart;
          if (result === 'conflict') kernel.note(`race: ${isStart ? 'claim' : 'append'} lost`, host.name);
          return result;
        });
      },
      notify: (wake) => kernel.after(kernel.random.between(0, 30), host, wake),
    });
  }

  boot(plan, delayMs) {
    const { place, services, skewMs, viewsFile, ownsViews, life } = plan;
    const host = new Host(`${this.isAllInOne ? 'server' : services[0]}-${place}.${life}`, skewMs);
    this.hosts[place] = host;
    host.crash = () => {
      host.isDead = true;
      this.boot({ ...plan, life: life + 1 }, kernel.random.between(10, 3000));
    };
    kernel.after(delayMs, host, () => {
      const hasViews = services.includes('projector') || services.includes('approval');
      if (life > 1 && hasViews && ownsViews && kernel.random.chance(0.5)) {
        kernel.note('views deleted', host.name);
        emptyFile(viewsFile);
      }
      const bus = this.bus.connect(host, { isInProcess: this.isAllInOne });
      const parts = { services, viewsFile, store: this.storeFor(host), bus, busIsDurable: !this.isAllInOne };
      startProcess(this.run, host, parts).catch((error) => {
        reportError(this.run, host, error);
        if (!host.isDead) host.crash();
      });
    });
  }

  isReady() {
    if (this.activationsUnderWay > 0 || kernel.nowMs <= this.reloadedByMs) return false;
    return this.hosts.every((host) => host.routes && host.pausedUntilMs < kernel.nowMs);
  }

  /** The activation and each process's reload happen at different times, in any order. */
  deploy(configuration, withinMs) {
    const { run } = this;
    const soon = () => kernel.random.between(0, withinMs);
    run.deployedConfiguration = configuration;
    this.activationsUnderWay++;
    this.reloadedByMs = Math.max(this.reloadedByMs, kernel.nowMs + withinMs);
    kernel.after(soon(), this.admin, async () => {
      await activate(this.adminJournal, run.deployedConfiguration);
      this.activationsUnderWay--;
    });
    for (const host of this.hosts)
      kernel.after(soon(), host, () => host.configuration?.replace(run.deployedConfiguration));
  }

  revokeToken(name) {
    const revocation = { type: 'TokensRevoked', data: { tokenIds: [tokenIdOf(name)] } };
    kernel.after(0, this.admin, () => this.adminJournal.change(TOKENS, () => [revocation]));
  }
}
