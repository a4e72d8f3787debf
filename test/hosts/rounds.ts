import { setTimeout as sleep } from 'node:timers/promises';
import { FAULTS } from './faults.ts';
import { until } from './waiting.ts';

/** Stands before the bank, and hands one request at a time to whoever waits for it. */
export function createGate() {
  let waiter;
  return {
    pass(request) {
      if (!waiter?.isWanted(request)) return undefined;
      const { take } = waiter;
      waiter = undefined;
      return new Promise((release) => take({ ...request, release }));
    },
    async holdNext(what, isWanted) {
      let isTaken = false;
      const held = new Promise((take) => (waiter = { isWanted, take })).finally(() => (isTaken = true));
      return Promise.race([held, until(what, () => isTaken).then(() => held)]);
    },
  };
}

/** Begins a fault on whichever unharmed host next has a request at the bank. Gives the function that ends it. */
async function strike(scene, { kind, moment, delayMs }) {
  const { gate, hosts, load } = scene;
  const fault = FAULTS[kind];
  const chosen = await fault.choose?.(scene);
  const hostOf = ({ from }) => hosts.find(({ address }) => address === from);
  function isWanted(request) {
    const job = load.jobs[request.job];
    const fits = moment.holds === 'read' ? !job : job && (moment.action ?? job.action) === job.action;
    return fits && !hostOf(request).isVictim;
  }
  const held = await gate.holdNext(`a ${moment.holds} to aim ${kind} at`, isWanted);
  const host = hostOf(held);
  host.isVictim = fault.of === 'host' || fault.hasVictim === true;
  if (moment.isAfter) {
    held.release();
    await sleep(delayMs);
  }
  const end = await fault.strike(scene, host, load.jobs[held.job], chosen);
  held.release(moment.drops && 'drop');
  const victim = host.isVictim ? host : undefined;
  return async () => {
    const bite = await end();
    if (victim) victim.isVictim = false;
    return { host: host.name, bite };
  };
}

/** Begins each fault while the earlier ones last, and waits until all have healed and every host is ready. */
export async function playRound(scene, round, onHealed) {
  const [lasting, endings] = [new Set(), []];
  let onFailure;
  const failure = new Promise((_, reject) => (onFailure = reject));
  for (const planned of round) {
    const end = await Promise.race([strike(scene, planned), failure]);
    const struck = { kind: planned.kind, moment: planned.moment.name, overlaps: false };
    lasting.add(struck);
    if (lasting.size > 1) for (const each of lasting) each.overlaps = true;
    endings.push(
      end().then((result) => {
        lasting.delete(struck);
        onHealed({ ...struck, ...result });
      }, onFailure),
    );
  }
  await Promise.race([failure, Promise.all(endings)]);
  await Promise.all(
    scene.hosts.map((host) =>
      until(`${host.name} to be ready`, async () => (await host.readiness()) === 'ready'),
    ),
  );
}
