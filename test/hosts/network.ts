import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';

const at = (number) => `10.77.0.${number}`;

/**
 * Each host has a namespace to itself. All the other addresses are on the bridge, in the sandbox's own namespace, where
 * every connection comes from `hub`: those of the clients, and a standby's to its primary.
 */
export const ADDRESSES = {
  hub: at(1),
  bank: at(2),
  kafka: at(3),
  hosts: [11, 12, 13].map(at),
  stores: [21, 22, 23].map(at),
};

async function runScript([program, ...args], lines) {
  const running = promisify(execFile)(program, args);
  running.child.stdin.end(lines.map((line) => `${line}\n`).join(''));
  return (await running).stdout;
}
const ip = (prefix, lines) => runScript([...prefix, 'ip', '-batch', '-'], lines);
const nft = (prefix, lines) => runScript([...prefix, 'nft', '-f', '/dev/stdin'], lines);

/** Gives the command that runs a program on the new host. The namespace has no name, so a process keeps it. */
async function addHost(address, index) {
  const keeper = spawn('unshare', ['--net', 'sh', '-c', 'echo; exec sleep infinity']);
  await once(keeper.stdout, 'data');
  const prefix = ['nsenter', `--net=/proc/${keeper.pid}/ns/net`];
  const link = `host${index}`;
  await ip(
    [],
    [`link add name ${link} type veth peer name eth0 netns ${keeper.pid}`, `link set ${link} master hub up`],
  );
  await ip(prefix, ['link set lo up', `address add ${address}/24 dev eth0`, 'link set eth0 up']);
  return prefix;
}

export async function createNetwork() {
  const { hub, bank, kafka, hosts, stores } = ADDRESSES;
  await ip(
    [],
    [
      'link set lo up',
      // Otherwise the bridge takes the lowest address of its links, and changes it as they are added.
      'link add name hub address 02:00:00:00:00:01 type bridge',
      ...[hub, bank, kafka, ...stores].map((address) => `address add ${address}/24 dev hub`),
      'link set hub up',
    ],
  );
  const prefixes = await Promise.all(hosts.map(addHost));
  const prefixOf = (address) => prefixes[hosts.indexOf(address)] ?? [];
  let cutCount = 0;

  /** The receiver drops the packets, so that the sender learns nothing. */
  async function cutOneWay([from, to]) {
    const [prefix, table] = [prefixOf(to[0]), `ip cut${cutCount++}`];
    await nft(prefix, [
      `add table ${table}`,
      `add chain ${table} input { type filter hook input priority 0; }`,
      `add rule ${table} input ip saddr { ${from.join()} } ip daddr { ${to.join()} } counter drop`,
    ]);
    return {
      countDropped: async () => Number(/packets (\d+)/.exec(await nft(prefix, [`list table ${table}`]))[1]),
      heal: () => nft(prefix, [`delete table ${table}`]),
    };
  }

  return {
    prefixOf,
    /** Each way is `[senders, receivers]`, and its receivers share a namespace. */
    async cut(...ways) {
      const cuts = await Promise.all(ways.map(cutOneWay));
      return {
        countDropped: async () =>
          (await Promise.all(cuts.map((cut) => cut.countDropped()))).reduce((sum, count) => sum + count),
        heal: () => Promise.all(cuts.map((cut) => cut.heal())),
      };
    },
  };
}

export const bothWays = (some, others) => [
  [some, others],
  [others, some],
];
