import { fail, joinOverflow, overflowStream, StoreUnavailableError } from '@countersign/core';
import { expect, test, vi } from 'vitest';
import { newLog } from './log.fixture.ts';

const QUEUE = overflowStream('0'.repeat(24));
const join = ({ journal }, id) => journal.record(QUEUE, (queued) => joinOverflow(queued, id));

test('after a conflict, the facts are gathered again and the decision is made again', async () => {
  const log = newLog();
  const gathered = [];
  async function gather(queued) {
    gathered.push(queued);
    if (gathered.length === 1) await join(log.as('executor'), 'rival');
    return queued.length;
  }
  const { state, decided } = await log
    .as('executor')
    .journal.recordWith(QUEUE, gather, (place) => ({ place, events: joinOverflow([], `at ${place}`) }));
  expect(gathered).toEqual([[], ['rival']]);
  expect([decided.place, state]).toEqual([1, ['rival', 'at 1']]);
  expect(await log.store.read(QUEUE.name)).toHaveLength(2);
});

test('a refusal never rests on remembered state', async () => {
  const log = newLog();
  const behind = log.as('executor');
  await join(behind, 'a');
  await join(log.as('executor'), 'b');
  const refusal = await behind.journal.change(QUEUE, (queued) => fail(`${queued.length} are ahead`));
  expect(refusal).toEqual(fail('2 are ahead'));
});

test('the writers of one process take turns, and so waste no append', async () => {
  const log = newLog();
  const [executor, append] = [log.as('executor'), vi.spyOn(log.store, 'append')];
  const states = await Promise.all(['a', 'b', 'c'].map((id) => join(executor, id)));
  expect(states.at(-1)).toEqual(['a', 'b', 'c']);
  expect(append).toHaveBeenCalledTimes(3);
});

test('a stream that is always contended is an outage, not an endless loop', async () => {
  const log = newLog();
  const [rival, gather] = [log.as('executor'), (queued) => join(rival, `rival ${queued.length}`)];
  const losing = log
    .as('executor')
    .journal.recordWith(QUEUE, gather, () => ({ events: joinOverflow([], 'a') }));
  await expect(losing).rejects.toThrow(StoreUnavailableError);
});

test('while the winner of a conflict cannot be read yet, the pauses grow, and use up few tries', async () => {
  const log = newLog();
  const append = vi.spyOn(log.store, 'append').mockResolvedValue('conflict');
  const [startMs, joining] = [performance.now(), join(log.as('executor'), 'a')];
  await vi.waitFor(() => expect(append.mock.calls.length).toBeGreaterThanOrEqual(9), {
    interval: 5,
    timeout: 9000,
  });
  expect(performance.now() - startMs).toBeGreaterThan(200);
  append.mockRestore();
  expect(await joining).toEqual(['a']);
});

test('a key records no event that readers would refuse from it', async () => {
  const log = newLog();
  await expect(join(log.as('proposer'), 'a')).rejects.toThrow('may not sign WriteQueued');
  expect(await log.store.head()).toBeUndefined();
});
