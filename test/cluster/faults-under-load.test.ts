import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { kafkaGroupName, kafkaTopicName, TOPICS } from '@countersign/bus';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { loadKafkaJs } from '../../packages/bus/src/kafka/kafkajs.ts';
import { EVENT_STORE_NAME } from '../eventstoredb/index.ts';
import { useBusiness } from '../support/business.ts';
import { startOwnKafka } from '../support/kafka.ts';
import { latch } from '../support/target.ts';
import { chooseCluster } from '../support/topology.ts';
import { describeOnKafka, readinessOf } from './harness.ts';
import { LOAD_POLICY, startLoad } from './load.ts';

const AGENTS = ['support-bot', 'second-bot', 'third-bot', 'fourth-bot'];

describeOnKafka(
  `under load on ${EVENT_STORE_NAME}, every proposal gets its outcome and one effect at most`,
  [],
  () => {
    // A broker of its own, since it is restarted.
    let kafka;
    beforeAll(async () => {
      kafka = await startOwnKafka();
      chooseCluster({
        store: 'eventstoredb',
        inProcess: true,
        brokers: kafka.brokers,
        counts: { policy: 2, executor: 2 },
      });
    });
    afterAll(() => kafka?.stop());
    const business = useBusiness({
      edit(document) {
        for (const name of AGENTS) document.agents[name] = { ...document.agents['support-bot'] };
        document.connections.shop.timeout = '3s';
        Object.assign(document, { breakers: [], policy: [...LOAD_POLICY] });
      },
    });

    const instancesOf = (...services) =>
      services.flatMap((service) => business.system.topology.cluster.instances[service]);
    const everyInstance = () => instancesOf('proposer', 'policy', 'approval', 'executor', 'projector');
    /** For those that a case signals, or that must be seen to stay alive. Each lasts until it is next stopped. */
    const runAsPrograms = (instances) => Promise.all(instances.map((instance) => instance.runAsProgram()));
    const untilAll = (readiness, instances = everyInstance()) =>
      expect
        .poll(async () => new Set(await Promise.all(instances.map(readinessOf))), { interval: 250 })
        .toEqual(new Set([readiness]));

    async function underLoad(fault, options?) {
      const load = startLoad(business, await business.system.as(...AGENTS));
      try {
        await load.getBusy();
        await fault(load);
        await load.progress();
      } catch (error) {
        await load.finish(options).catch(() => undefined);
        throw error;
      }
      const jobs = await load.finish(options);
      await untilAll('ready');
      return jobs;
    }

    async function whileStopped(load, instances, signal, work?) {
      await Promise.all(instances.map((instance) => instance.stop(signal)));
      try {
        load.offerWork();
        await work?.();
      } finally {
        await Promise.all(instances.map((instance) => instance.start()));
      }
    }

    async function connectAdmin() {
      const { Kafka, logLevel } = await loadKafkaJs();
      const admin = new Kafka({ brokers: kafka.brokers, logLevel: logLevel.NOTHING }).admin();
      await admin.connect();
      onTestFinished(() => admin.disconnect());
      return admin;
    }

    // The cases that need the most programs come first, so that later ones find theirs running.
    test('when the broker restarts, which services wait out and report, even one that starts meanwhile', async () => {
      const [late, ...others] = [
        ...instancesOf('policy'),
        ...instancesOf('proposer', 'approval', 'executor', 'projector'),
      ];
      await runAsPrograms(others);
      const pids = others.map(({ pid }) => pid);
      let starting;
      await late.stop();
      onTestFinished(() => starting ?? late.start());
      await underLoad(async (load) => {
        await kafka.restart(async () => {
          load.offerWork();
          await untilAll('bus_unavailable', others);
          starting = late.runAsProgram();
          await expect.poll(business.system.logs).toMatch(/Cannot use Kafka.*Waiting to start/);
        });
        await starting;
      });
      expect(others.map(({ pid }) => pid)).toEqual(pids);
    });

    // Only the EventStoreDB stand-in can be made to fail from here.
    test.skipIf(process.env.EVENTSTORE_URL)(
      'when connections to the EventStoreDB stand-in drop, and it is down for a while',
      async () => {
        await runAsPrograms(everyInstance());
        const pids = everyInstance().map(({ pid }) => pid);
        const { standIn } = business.system.topology.eventStore;
        await underLoad(
          async (load) => {
            standIn.inject({ on: 'append', effect: 'drop', afterWrite: true, times: 2 });
            await load.progress();
            expect(standIn.pendingFaults()).toBe(0);
            await load.getBusy();
            await standIn.restart(() => {
              load.offerWork();
              return untilAll('store_unavailable');
            });
          },
          { mayCutWritesOff: true },
        );
        expect(everyInstance().map(({ pid }) => pid)).toEqual(pids);
      },
    );

    test('when a configuration is rolled out one service at a time, and activated halfway', async () => {
      const { system } = business;
      await runAsPrograms(everyInstance());
      onTestFinished(() => system.topology.reload());
      await underLoad(async (load) => {
        system.write(
          'countersign.yaml',
          business.configWith(({ people }) => (people.newcomer = { roles: ['approver'] })),
        );
        const [early, late] = [
          instancesOf('proposer', 'approval'),
          instancesOf('policy', 'executor', 'projector'),
        ];
        for (const instance of early) await instance.reload();
        await load.progress();
        await load.getBusy();
        await system.topology.cluster.activate();
        load.offerWork();
        for (const instance of late) {
          expect(await readinessOf(instance)).toBe('configuration_inactive');
          await instance.reload();
          expect(await readinessOf(instance)).toBe('ready');
        }
      });
    });

    test('when executors are killed, one of them as the target commits', async () => {
      await runAsPrograms(instancesOf('executor'));
      const paid = business.order();
      paid.onWrite((proceed) => proceed() && latch().opened);
      let cutOff;
      await underLoad(
        async (load) => {
          cutOff = await business.refund(business.bot, paid, 100);
          load.offerWork();
          await business.reviewer.vote(cutOff);
          await expect.poll(paid.effects).toHaveLength(1);
          // The launcher starts them again.
          for (const { pid } of instancesOf('executor')) process.kill(pid, 'SIGKILL');
          load.offerWork();
          await expect.poll(() => business.system.logs().match(/executor-\d ended/g)).toHaveLength(2);
          await expect.poll(() => instancesOf('executor').every(({ url }) => url)).toBe(true);
        },
        { mayCutWritesOff: true },
      );
      await business.bot.until(cutOff, 'executed');
      expect(paid.effects()).toHaveLength(1);
    });

    test('when the projector is killed', async () => {
      await runAsPrograms(instancesOf('projector'));
      await underLoad((load) => whileStopped(load, instancesOf('projector'), 'SIGKILL'));
    });

    test('when the projections are deleted, after which the list is whole again', async () => {
      const { system, reviewer, target } = business;
      await runAsPrograms(instancesOf('approval', 'projector'));
      const jobs = await underLoad((load) =>
        whileStopped(load, instancesOf('approval', 'projector'), 'SIGKILL', () => {
          const services = join(system.folder, '.countersign/services');
          const views = readdirSync(services, { recursive: true }).filter((name) => /views.*\.db/.test(name));
          expect(views).not.toEqual([]);
          for (const name of views) rmSync(join(services, name));
        }),
      );
      for (const { order, proposal, status } of jobs) {
        const { items } = await reviewer.wholeList(`target=order/${order.id}`);
        expect(items).toMatchObject([{ id: proposal.id, status }]);
      }
      expect(new Set(target.effects.map(({ recordPath }) => recordPath)).size).toBe(target.effects.length);
    });

    test('when offsets are rewound to zero', async () => {
      const { namespace } = business.system.topology;
      const groups = { policy: TOPICS.proposals, approval: TOPICS.approvals, executor: TOPICS.executions };
      const { effects } = business.target;
      async function rewind([group, name]) {
        const admin = await connectAdmin();
        const [groupId, topic] = [kafkaGroupName(name, group, namespace), kafkaTopicName(name, namespace)];
        const partitions = [0, 1].map((partition) => ({ partition, offset: '0' }));
        await expect.poll(() => admin.setOffsets({ groupId, topic, partitions }).then(() => true)).toBe(true);
        const [committed] = await admin.fetchOffsets({ groupId, topics: [topic] });
        expect(committed.partitions.map(({ offset }) => offset)).toEqual(['0', '0']);
      }
      await underLoad(async (load) => {
        // Every kind of message is then there to come again.
        await load.progress();
        await load.getBusy();
        // Kafka moves the offsets only of a group with no members.
        await whileStopped(load, instancesOf(...Object.keys(groups)), undefined, () =>
          Promise.all(Object.entries(groups).map(rewind)),
        );
      });
      expect(new Set(effects.map(({ recordPath }) => recordPath)).size).toBe(effects.length);
    });

    test('when every topic is deleted', async () => {
      const admin = await connectAdmin();
      const topics = (await admin.listTopics()).filter((topic) => topic.startsWith('countersign.'));
      expect(topics).toHaveLength(9);
      await underLoad(() => admin.deleteTopics({ topics, timeout: 30_000 }));
    });
  },
);
