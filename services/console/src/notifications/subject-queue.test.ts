import { expect, test } from 'vitest';
import { SubjectQueue } from './subject-queue.ts';

const proposal = (id) => ({ kind: 'proposal', id: String(id) });

test('a stop goes before proposals, and what must wait holds up nothing', () => {
  const backlog = new SubjectQueue();
  backlog.add(proposal('later'), 10);
  backlog.add(proposal('now'));
  backlog.add({ kind: 'stop', id: 'stop' });
  expect([0, 0, 0, 10].map((nowMs) => backlog.takeDue(nowMs)?.id)).toEqual([
    'stop',
    'now',
    undefined,
    'later',
  ]);
});

test('a search that failed is made again, and one that ended is not', async () => {
  const backlog = new SubjectQueue();
  let searches = 0;
  async function* search() {
    if (++searches === 1) throw new Error('The store is down.');
    yield proposal(searches);
  }
  await expect(backlog.fillIfIncomplete(search)).rejects.toThrow();
  await backlog.fillIfIncomplete(search);
  await backlog.fillIfIncomplete(search);
  expect([backlog.takeDue(0), backlog.takeDue(0)]).toEqual([proposal(2), undefined]);
});
