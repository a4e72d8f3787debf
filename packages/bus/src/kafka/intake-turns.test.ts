import { setImmediate as settle } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { Delivery } from './delivery.ts';
import { UnreadableMessageError } from './framing.ts';
import { IntakeTurns } from './intake-turns.ts';

/** Takes one partition's records, each of which names its flow. The work of `slow` lasts until it is released. */
function newIntake(bytes = 100) {
  const [started, overflowed, letters, offsets] = [[], [], [], []];
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const turns = new IntakeTurns(2, (flow) => overflowed.push(flow));
  async function run(flow) {
    started.push(flow);
    if (flow === 'slow') await released;
    if (flow === 'revoked') throw new UnreadableMessageError('its key was revoked');
  }
  const handle = async (value) => ({
    ended: turns.run({ flow: `${value}`, run: () => run(`${value}`) }, bytes),
  });
  const delivery = new Delivery(
    { groupId: 'g', concurrency: 2, handle },
    async (letter) => letters.push(letter),
    {
      warn: vi.fn(),
    },
  );
  async function take(flows) {
    const messages = flows.map((flow, index) => ({ offset: `${index}`, value: Buffer.from(flow) }));
    await delivery.take({
      batch: { topic: 'intake', partition: 0, messages },
      heartbeat: async () => undefined,
      isRunning: () => true,
      resolveOffset: (offset) => offsets.push(Number(offset)),
    });
    await settle();
  }
  return { delivery, take, release, started, overflowed, letters, offsets };
}

test("a request behind another agent's slow ones starts at once, and closing waits for those", async () => {
  const { delivery, take, release, started, offsets } = newIntake();
  await take([...Array(5).fill('slow'), 'quiet']);
  expect([started, offsets]).toEqual([
    ['slow', 'slow', 'quiet'],
    [0, 1, 2, 3, 4, 5],
  ]);
  const drained = delivery.drain();
  expect(await Promise.race([drained, settle('waiting')])).toBe('waiting');
  release();
  await drained;
  expect(started).toHaveLength(6);
});

test.each([
  ['requests', 100, 2000],
  ['bytes', 1024 * 1024, 4],
])('a flow with too many %s waiting loses only its own further requests', async (_, bytes, heldCount) => {
  const { delivery, take, release, started, overflowed } = newIntake(bytes);
  await take([...Array(heldCount + 10).fill('slow'), 'quiet']);
  expect([started, overflowed]).toEqual([['slow', 'slow', 'quiet'], ['slow']]);
  release();
  await delivery.drain();
  await take(['slow']);
  expect(started).toHaveLength(heldCount + 2);
});

test('a request that proves unreadable in its turn still makes a dead letter', async () => {
  const { take, letters } = newIntake();
  await take(['quiet', 'revoked']);
  expect(letters).toMatchObject([{ offset: '1', lastOffset: '1', cause: 'its key was revoked' }]);
});
