import { expect, onTestFinished, test, vi } from 'vitest';
import { outlastLostBrokers } from './lost-broker.ts';

const REFUSED = Object.assign(new Error('ECONNREFUSED'), { name: 'KafkaJSConnectionError' });

/** A member whose coordinator, broker 1, is dead. Broker 2 takes over. */
function member(failure = REFUSED) {
  const ask = (broker, reply?) => (broker === '1' ? Promise.reject(failure) : Promise.resolve(reply));
  const group = {
    coordinator: '1',
    offsetManager: { coordinator: '1' },
    cluster: { refreshMetadata: vi.fn(), findGroupCoordinator: async () => '2' },
    fetch: (nodeId) => ask(nodeId, ['batch']),
    heartbeat: () => ask(group.coordinator),
    commitOffsets: () => ask(group.offsetManager.coordinator),
  };
  outlastLostBrokers(group);
  return group;
}

test('a consumer that loses a broker reads on from the others, and finds the next coordinator', async () => {
  const group = member();
  const done = await Promise.all([
    group.fetch('1'),
    group.fetch('2'),
    group.heartbeat(),
    group.commitOffsets(),
  ]);
  expect(done).toEqual([[], ['batch'], undefined, undefined]);
  expect(group.cluster.refreshMetadata).toHaveBeenCalledOnce();
  await expect.poll(() => [group.coordinator, group.offsetManager.coordinator]).toEqual(['2', '2']);
});

test('a rebalance is no loss, so the consumer still rejoins', async () => {
  const rebalance = Object.assign(new Error(), { type: 'REBALANCE_IN_PROGRESS' });
  await expect(member(rebalance).heartbeat()).rejects.toBe(rebalance);
});

test('a broker that stays lost for longer than Kafka takes to replace it is reported', async () => {
  const group = member();
  const first = group.fetch('1');
  await expect.poll(() => group.lostSinceMs).toBeDefined();
  const later = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 31_000);
  onTestFinished(() => later.mockRestore());
  await expect(group.fetch('1')).rejects.toBe(REFUSED);
  await first;
});
