import { setTimeout as sleep } from 'node:timers/promises';
import { countSessions } from './database.ts';
import { ADDRESSES, bothWays } from './network.ts';
import { until } from './waiting.ts';

/** The connection's time-out, and the lease that a write gets. A fault must outlast these to matter. */
const [TIMEOUT_MS, LEASE_MS] = [2000, 5000];
const MARGIN_MS = 500;

const { hub, bank: target, stores } = ADDRESSES;
const failuresOf = (hosts) => hosts.reduce((sum, { failures }) => sum + failures, 0);

async function whenClientsFail(hosts) {
  const before = failuresOf(hosts);
  await until('a request to fail', () => failuresOf(hosts) > before);
}

async function holdCut(cut, lastsMs, more?) {
  await Promise.all([sleep(lastsMs + MARGIN_MS), more]);
  const dropped = await until('a packet to be dropped', cut.countDropped);
  await cut.heal();
  return `${dropped} packets dropped`;
}

const cutFromStore = (waysOf) => ({
  of: 'host',
  async strike({ network }, host) {
    const cut = await network.cut(...waysOf([host.address]));
    const isUnready = async () => (await host.readiness()) === 'unready';
    return () => holdCut(cut, LEASE_MS, until(`${host.name} to miss the store`, isUnready));
  },
});

const cutFromTarget = (waysOf) => ({
  of: 'host',
  async strike({ network }, host) {
    const cut = await network.cut(...waysOf([host.address]));
    return () => holdCut(cut, TIMEOUT_MS);
  },
});

/** Gives how many of Countersign's sessions the crash broke. */
async function crashPrimary({ database }) {
  const sessions = await until('a session on the primary', () => countSessions(database.primary));
  await database.primary.crash();
  return sessions;
}

/** A job that began after this call, once it has been executed. */
function whenWorkGoesThrough({ load: { jobs } }) {
  const from = jobs.length;
  const isExecuted = ({ told }) => told.at(-1)?.status === 'executed';
  return until('work to go through', () => jobs.slice(from).find(isExecuted));
}

/**
 * `strike` begins a fault while the bank holds a request of `host`, which is a write if there is a `job`. It gives a
 * function that waits until the fault has bitten, heals it, and says what showed the bite.
 */
export const FAULTS = {
  'cut-store': cutFromStore((host) => bothWays(host, stores)),
  'deaf-to-store': cutFromStore((host) => [[stores, host]]),
  'cut-target': cutFromTarget((host) => bothWays(host, [target])),
  'deaf-to-target': cutFromTarget((host) => [[[target], host]]),

  pause: {
    of: 'host',
    strike(_, host, job) {
      host.signal('SIGSTOP');
      const isTakenOver = ({ status, final } = {}) => final || status === 'unknown';
      return async () => {
        await Promise.all([
          sleep(LEASE_MS + MARGIN_MS),
          whenClientsFail([host]),
          job && until('another host to take the write over', () => job.told.some(isTakenOver)),
        ]);
        host.signal('SIGCONT');
        return job ? 'its write was taken over' : 'requests timed out';
      };
    },
  },

  kill: {
    of: 'host',
    async strike(_, host) {
      await host.kill();
      return async () => {
        await whenClientsFail([host]);
        await host.start();
        return 'requests were refused';
      };
    },
  },

  'crash-store': {
    of: 'store',
    async strike(scene) {
      const sessions = await crashPrimary(scene);
      return async () => {
        await whenClientsFail(scene.hosts);
        await scene.database.primary.start();
        await scene.database.whenReplicating();
        return `${sessions} sessions broken`;
      };
    },
  },

  promote: {
    of: 'store',
    async strike(scene) {
      const old = scene.database.primary;
      const sessions = await crashPrimary(scene);
      return async () => {
        await Promise.all([scene.database.promote(), old.stop()]);
        await until('a session on the new primary', () => countSessions(scene.database.primary));
        return `${sessions} sessions broken`;
      };
    },
  },

  /** The old primary runs on with one host, apart from the rest. After healing, that host has two primaries to choose from. */
  split: {
    of: 'store',
    hasVictim: true,
    async strike(scene, host) {
      const { network, database, hosts, load } = scene;
      const old = database.primary;
      const others = hosts.filter((other) => other !== host).map(({ address }) => address);
      const cut = await network.cut(
        ...[hub, ...others].flatMap((address) => bothWays([address], [old.host])),
        ...bothWays(
          [host.address],
          stores.filter((address) => address !== old.host),
        ),
      );
      return async () => {
        database.isSplit = true;
        await database.promote();
        const job = await whenWorkGoesThrough(scene);
        const dropped = await holdCut(cut, 0);
        await until(`${host.name} to leave the old primary`, () => load.isKnownTo(host, job));
        const stuck = await countSessions(old, "wait_event = 'SyncRep'");
        await old.stop();
        database.isSplit = false;
        if (stuck === 0) throw new Error('No append was waiting on the old primary.');
        return `${dropped}, ${stuck} commits stuck on the old primary`;
      };
    },
  },

  'kill-broker': {
    of: 'broker',
    async choose({ brokers, pick }) {
      const partitions = await brokers.whenWhole();
      const { leader } = pick(partitions);
      const node = brokers.nodes.find(({ id }) => id === leader);
      return { node, led: partitions.filter((partition) => partition.leader === leader).length };
    },
    async strike(scene, _host, _job, { node, led }) {
      await node.kill();
      return async () => {
        await scene.brokers.whenReplaced(node);
        await whenWorkGoesThrough(scene);
        scene.brokers.restart(node);
        return `${led} partitions lost their leader`;
      };
    },
  },
};
