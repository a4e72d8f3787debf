import { createHook } from 'node:async_hooks';
import { randomBytes } from 'node:crypto';
import {
  INTAKE_TOPIC,
  kafkaGroupName,
  loadMessageCodec,
  openKafkaBus,
  TOPICS,
  UnreadableMessageError,
} from '@countersign/bus';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { findFreePort, findKafkaFault } from '../../infra/kafka/broker.js';
import { describeBusContract, message } from '../../packages/bus/src/bus.contract.ts';
import { startOwnKafka } from '../support/kafka.ts';
import { findOpensslFault } from './certificates.ts';
import { findKcatFault, newNamespace, openScene, recordingLogger, titled } from './harness.ts';
import { describeRecovery } from './recovery.contract.ts';
import { describeSecurity, prepareSecureListeners } from './security.contract.ts';

const fault = findKafkaFault() ?? findKcatFault() ?? findOpensslFault();
const codec = await loadMessageCodec();
const eventBytes = (revision) => codec.encodeEvent(message(TOPICS.events, '', revision).event);
const intakeBytes = (request) => codec.encodeIntake({ keyId: 'agent', request, signature: randomBytes(64) });
const revisions = (received) => received.map(({ event }) => event.revision);
const withText = (revision, text) => {
  const plain = message(TOPICS.events, 'key', revision);
  return { ...plain, event: { ...plain.event, data: { text } } };
};

test('options that cannot work are refused by name, and so is a broker that is not there', async () => {
  const options = { brokers: [`127.0.0.1:${await findFreePort()}`], logger: recordingLogger() };
  await expect(openKafkaBus({ ...options, brokers: ['127.0.0.1'] })).rejects.toThrow('host:port');
  await expect(openKafkaBus({ ...options, namespace: 'a.b' })).rejects.toThrow('namespace');
  await expect(openKafkaBus({ ...options, partitions: 0 })).rejects.toThrow('partitions');
  await expect(openKafkaBus(options)).rejects.toThrow(/Cannot use Kafka at 127.0.0.1:\d+: .*ECONNREFUSED/);
});

// The suites on security and recovery need a broker of their own, and the others here use it too.
describe.skipIf(fault)(titled('on a real broker', fault), () => {
  const namespace = newNamespace();
  let kafka, secure;
  beforeAll(async () => {
    secure = await prepareSecureListeners();
    kafka = await startOwnKafka({ properties: secure.properties, formatArguments: secure.formatArguments });
  });
  afterAll(() => kafka?.stop());
  const open = (options?) => openScene(kafka.brokers, options);

  // A restart costs more with each topic that the broker has, so this comes first.
  describeRecovery(() => kafka);

  describeBusContract('the Kafka bus', () =>
    openKafkaBus({ brokers: kafka.brokers, logger: recordingLogger(), namespace }),
  );

  describe('publishing', () => {
    test('logs in different namespaces share a broker without meeting', async () => {
      const [plain, other] = [await open({ namespace: '' }), await open()];
      const received = [await plain.listen(TOPICS.events), await other.listen(TOPICS.events)];
      await plain.bus.publish([message(TOPICS.events, 'key', 1)]);
      await other.bus.publish([message(TOPICS.events, 'key', 2)]);
      await expect.poll(() => received.map(revisions)).toEqual([[1], [2]]);
      expect(await (await plain.connect('admin')).listTopics()).toEqual(
        expect.arrayContaining([
          'countersign.intake',
          `countersign.${other.settings.namespace}.dead-letters`,
        ]),
      );
    });

    test('services that start together agree on the topics', async () => {
      const shared = { namespace: newNamespace() };
      const scenes = await Promise.all([1, 2, 3, 4].map(() => open(shared)));
      expect(await Promise.all(scenes.map(({ bus }) => bus.reasonUnavailable()))).toEqual(
        Array(4).fill(undefined),
      );
    });

    test('more than the broker takes at once is split, and calls keep their order', async () => {
      const { bus, listen } = await open();
      const received = await listen(TOPICS.events);
      const sent = Array.from({ length: 12 }, (_, index) => withText(index, 'x'.repeat(400_000)));
      await Promise.all([bus.publish(sent.slice(0, 8)), ...sent.slice(8).map((one) => bus.publish([one]))]);
      await expect.poll(() => revisions(received)).toEqual(revisions(sent));
    });

    test('a message over the limit is refused, and the next one passes', async () => {
      const { bus, listen } = await open();
      const received = await listen(TOPICS.events);
      await expect(bus.publish([withText(0, 'x'.repeat(1_000_000))])).rejects.toThrow('over the limit');
      await bus.publish([withText(1, 'x'.repeat(999_000))]);
      await expect.poll(() => revisions(received)).toEqual([1]);
    });

    test('a replication factor that the cluster cannot meet is refused with the reason', async () => {
      await expect(open({ replicationFactor: 3 })).rejects.toThrow(/Cannot use Kafka.*replication.factor/i);
    });

    test('the intake topic takes a sealed request of 4 MiB, and a longer message is a dead letter that holds up no other', async () => {
      const { bus, produce, deadLetters } = await open();
      const lengths = [];
      await bus.consumeIntake('proposer', async ({ request }) => void lengths.push(request.length));
      const roomy = ['-X', 'message.max.bytes=20000000'];
      await produce(INTAKE_TOPIC, [intakeBytes('x'.repeat(7_000_000))], '-z', 'zstd', ...roomy);
      await produce(INTAKE_TOPIC, [intakeBytes('x'.repeat(5_700_000))], ...roomy);
      await expect.poll(() => lengths).toEqual([5_700_000]);
      expect(await deadLetters(1)).toMatchObject([
        { offset: '0', cause: 'its request is over the limit of 4 MiB' },
      ]);
    });

    test('an idle connection sets no timer with a negative delay', async () => {
      const { bus, listen } = await open();
      const delays = [];
      const hook = createHook({
        init: (_id, type, _by, timer) => type === 'Timeout' && delays.push(timer._idleTimeout),
      });
      onTestFinished(() => hook.disable());
      hook.enable();
      const received = await listen(TOPICS.events);
      await bus.publish([message(TOPICS.events, 'key', 0)]);
      await expect.poll(() => received).toHaveLength(1);
      // Node turns a negative delay into 1 ms.
      expect(delays).not.toContain(1);
    });
  });

  describe('unreadable messages', () => {
    test.each(['none', 'gzip', 'snappy', 'lz4', 'zstd'])(
      'with %s compression, good messages arrive and a bad one leaves only its place and cause',
      async (compression) => {
        const { listen, produce, deadLetters, nameOf, logger, settings } = await open();
        const received = await listen(TOPICS.events);
        await produce(
          TOPICS.events,
          [eventBytes(0), 'private words '.repeat(100), eventBytes(2)],
          '-z',
          compression,
        );
        await expect.poll(() => revisions(received)).toEqual([0, 2]);
        expect(await deadLetters(1)).toEqual([
          {
            topic: nameOf(TOPICS.events),
            partition: 0,
            offset: '1',
            lastOffset: '1',
            group: kafkaGroupName(TOPICS.events, 'listener', settings.namespace),
            cause: 'it is not in the single-object encoding of Avro',
            timeMs: expect.any(Number),
          },
        ]);
        expect(JSON.stringify(logger.lines)).not.toContain('private words');
      },
    );

    test.each(['gzip', 'snappy', 'lz4', 'zstd'])(
      'a %s batch that expands too far is skipped',
      async (compression) => {
        const { bus, listen, produce, deadLetters } = await open();
        const received = await listen(TOPICS.events);
        await produce(
          TOPICS.events,
          ['x'.repeat(9_000_000)],
          '-z',
          compression,
          '-X',
          'message.max.bytes=20000000',
        );
        await bus.publish([message(TOPICS.events, 'key', 1)]);
        await expect.poll(() => revisions(received)).toEqual([1]);
        expect(await deadLetters(1)).toMatchObject([
          { offset: '0', cause: expect.stringContaining('expands') },
        ]);
      },
    );

    test('a message with no value is a dead letter, and an aborted transaction stays unseen', async () => {
      const { listen, connect, nameOf, deadLetters } = await open();
      const received = await listen(TOPICS.events);
      const producer = await connect('producer', { transactionalId: newNamespace(), idempotent: true });
      for (const [ending, values] of [
        ['commit', [null, eventBytes(1)]],
        ['abort', [eventBytes(2)]],
        ['commit', [eventBytes(3)]],
      ]) {
        const transaction = await producer.transaction();
        await transaction.send({
          topic: nameOf(TOPICS.events),
          messages: values.map((value) => ({ value })),
        });
        await transaction[ending]();
      }
      await expect.poll(() => revisions(received)).toEqual([1, 3]);
      expect(await deadLetters(1)).toMatchObject([{ offset: '0', cause: 'it has no value' }]);
    });
  });

  describe('intake', () => {
    test('a handler may refuse a request or fail, and neither stops the rest or is quoted', async () => {
      const { bus, produce, deadLetters, logger } = await open();
      const handled = [];
      await bus.consumeIntake('proposer', async ({ keyId, request, signature }) => {
        if (request === '"forged"') throw new UnreadableMessageError('its signature does not match');
        handled.push([keyId, JSON.parse(request), signature.length]);
      });
      await produce(INTAKE_TOPIC, [...['"forged"', 'private\n at', '"Zoë"'].map(intakeBytes), eventBytes(0)]);
      await expect.poll(() => handled).toEqual([['agent', 'Zoë', 64]]);
      expect((await deadLetters(2)).map(({ offset, cause }) => `${offset}: ${cause}`).sort()).toEqual([
        '0: its signature does not match',
        '3: its fingerprint is not one of countersign.IntakeRequest',
      ]);
      expect(logger.lines).toContainEqual(expect.objectContaining({ level: 'error', error: 'SyntaxError' }));
      expect(JSON.stringify(logger.lines)).not.toContain('private');
    });

    test('a slow request holds up no other, and closing waits for it', async () => {
      const { bus, produce } = await open({ intakeConcurrency: 2 });
      const handled = [];
      let release;
      await bus.consumeIntake('proposer', async ({ request }) => {
        if (request === 'slow') await new Promise((resolve) => (release = resolve));
        handled.push(request);
      });
      await produce(INTAKE_TOPIC, ['slow', 'a', 'b', 'c'].map(intakeBytes));
      await expect.poll(() => handled).toEqual(['a', 'b', 'c']);
      const closed = bus.close().then(() => handled.push('closed'));
      release();
      await closed;
      expect(handled.slice(3)).toEqual(['slow', 'closed']);
    });

    test('a full consumer takes no more, shows its lag, and still answers a rebalance', async () => {
      const { bus, produce, settings, connect } = await open({ intakeConcurrency: 2 });
      const started = [];
      let release;
      const released = new Promise((resolve) => (release = resolve));
      await bus.consumeIntake('proposer', async ({ request }) => {
        started.push(request);
        await released;
      });
      await produce(INTAKE_TOPIC, [...'abcde'].map(intakeBytes));
      await expect.poll(() => started).toEqual(['a', 'b']);
      expect(await bus.lag()).toMatchObject([{ topic: INTAKE_TOPIC, group: 'proposer' }]);
      expect((await bus.lag())[0].messages).toBeGreaterThanOrEqual(3);

      // Only a heartbeat tells a member to rejoin, and one that does not is dropped from the group.
      await (
        await open(settings)
      ).bus.consumeIntake('proposer', async ({ request }) => void started.push(request));
      const groupId = kafkaGroupName(INTAKE_TOPIC, 'proposer', settings.namespace);
      const { groups } = await (await connect('admin')).describeGroups([groupId]);
      expect(groups[0].members).toHaveLength(2);

      release();
      await expect.poll(() => started).toEqual([...'abcde']);
      await expect.poll(async () => (await bus.lag())[0].messages).toBe(0);
    });
  });

  describeSecurity(() => secure);
});
