import { SERVICES, StoreUnavailableError, TOKENS } from '@countersign/core';
import { activate } from '@countersign/service';
import { retireReplacedKeys } from '../../packages/host/src/rotation.ts';
import { ModelBus } from './bus.ts';
import { WRITE_WEIGHT } from './faults.ts';
import { Host, kernel } from './kernel.ts';
import { signerOf } from './keys.ts';
import { openLog, reportError, startProcess } from './process.ts';
import { emptyFile } from './stand-ins/sqlite.ts';
import { connectStore } from './store.ts';

/** Where it finds no private key, a rotation takes each signer's last key for the one in use. */
const NO_FOLDER = '/dev/null';

const makeError = () => new StoreUnavailableError('The store is away.');
const READ = { server: 'store', makeError };
const APPEND = { ...READ, isChange: true };
const RISKY_READ = { ...READ, weight: WRITE_WEIGHT };
const RISKY_APPEND = { ...APPEND, weight: WRITE_WEIGHT };

/** The processes of one run, and the administrator's shell, which no fault reaches. */
export class Cluster {
  /** The latest life of each process. */
  hosts = [];
  commandsUnderWay = 0;
  reloadedByMs = 0;

  constructor(run) {
    const { random } = kernel;
    this.run = run;
    this.bus = new ModelBus(run);
    this.admin = new Host('admin');
    this.adminLog = openLog(run, this.storeFor(this.admin), this.admin);
    this.adminJournal = this.adminLog.signer('admin').journal;

    this.isAllInOne = random.chance(0.3);
    kernel.note(this.isAllInOne ? 'shape: all-in-one servers' : 'shape: separate services');
    const countOf = (service) => (service === 'executor' ? random.between(2, 3) : random.between(1, 2));
    const layout = this.isAllInOne
      ? [SERVICES, SERVICES]
      : SERVICES.flatMap((service) => Array(countOf(service)).fill([service]));
    const sharesViews = random.chance(0.5);
    layout.forEach((services, place) => {
      const folder = sharesViews ? 0 : place;
      const viewFiles = {
        search: `search-${folder}`,
        openWork: `work-${folder}`,
        cursors: `cursors-${folder}`,
      };
      Object.values(viewFiles).forEach(emptyFile);
      const skewMs = random.between(-run.clockSpreadMs / 2, run.clockSpreadMs / 2);
      this.boot({ place, services, viewFiles, skewMs, ownsViews: !sharesViews, life: 1 }, 0);
    });
  }

  storeFor(host) {
    const { faults, log } = this.run;
    const mayHang = (event) => this.mayHangInRotation(host, event.keyId);
    return connectStore(log, {
      read(work) {
        // The read after a start is the last step before the request leaves.
        const call = host.hasJustStarted ? RISKY_READ : READ;
        host.hasJustStarted = false;
        return faults.call(host, call, work);
      },
      append([{ event }], work) {
        const isStart = event.type === 'ExecutionStarted';
        mayHang(event);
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

  /** The event is signed and has yet to leave. A run that aims at rotations replaces its key just now. */
  mayHangInRotation(host, keyId) {
    const { faults, keys, actors } = this.run;
    const isAimedAt = actors.plot.signers?.includes(signerOf(keyId));
    if (!host.crash || !(isAimedAt || keys.isReplaced(keyId))) return;
    if (!faults.strikes('hang in a rotation', host, WRITE_WEIGHT)) return;
    if (!keys.isReplaced(keyId)) this.rotate(signerOf(keyId));
    host.pausedUntilMs = kernel.nowMs + host.holdUp(kernel.random.between(2500, 5000));
  }

  boot(plan, delayMs) {
    const { place, services, skewMs, viewFiles, ownsViews, life } = plan;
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
        Object.values(viewFiles).forEach(emptyFile);
      }
      const bus = this.bus.connect(host, { isInProcess: this.isAllInOne });
      const parts = { services, viewFiles, store: this.storeFor(host), bus, busIsDurable: !this.isAllInOne };
      startProcess(this.run, host, parts).catch((error) => {
        reportError(this.run, host, error);
        if (!host.isDead) host.crash();
      });
    });
  }

  isReady() {
    if (this.commandsUnderWay > 0 || kernel.nowMs <= this.reloadedByMs) return false;
    return this.hosts.every((host) => host.routes && host.pausedUntilMs < kernel.nowMs);
  }

  /** The activation and each process's reload happen at different times, in any order. */
  deploy(configuration, withinMs) {
    const { run } = this;
    const soon = () => kernel.random.between(0, withinMs);
    run.deployedConfiguration = configuration;
    this.reloadedByMs = Math.max(this.reloadedByMs, kernel.nowMs + withinMs);
    this.administer(soon(), () => activate(this.adminJournal, run.deployedConfiguration));
    for (const host of this.hosts)
      kernel.after(soon(), host, () => host.configuration?.replace(run.deployedConfiguration));
  }

  administer(delayMs, command) {
    this.commandsUnderWay++;
    kernel.after(delayMs, this.admin, async () => {
      await command().catch((error) => reportError(this.run, this.admin, error));
      this.commandsUnderWay--;
    });
  }

  revokeToken(tokenId) {
    const revocation = { type: 'TokensRevoked', data: { tokenIds: [tokenId] } };
    this.administer(0, () => this.adminJournal.record(TOKENS, () => [revocation]));
  }

  /** As `countersign keys rotate`. The new key reaches each process in its own time. */
  rotate(signer) {
    const { keys } = this.run;
    const { random } = kernel;
    const { journal } = this.adminLog.signer('admin', keys.present.admin);
    keys.addKey(signer);
    kernel.note('key rotated', signer);
    for (const host of this.hosts)
      host.hasKeysAtMs = kernel.nowMs + random.pick([0, 0, random.between(0, 5000)]);
    this.reloadedByMs = Math.max(this.reloadedByMs, ...this.hosts.map(({ hasKeysAtMs }) => hasKeysAtMs));
    this.administer(0, async () =>
      retireReplacedKeys(journal, NO_FOLDER, keys.keyring, await this.adminLog.reader.trust()),
    );
  }
}
