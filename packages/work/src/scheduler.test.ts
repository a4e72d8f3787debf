import { setImmediate as nextTurn } from 'node:timers/promises';
import { Shares } from '@countersign/process';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Pacer } from './pacer.ts';
import { Scheduler } from './scheduler.ts';

const MEBIBYTE = 1024 * 1024;

/** Its steps run until the test ends them. They are not paced, since that depends on the clock. */
function newScheduler(furtherNeeds?) {
  const pacing = vi.spyOn(Pacer.prototype, 'run').mockImplementation((_agent, _flow, work) => work());
  onTestFinished(() => pacing.mockRestore());
  const [stored, cached, loaded, running] = [new Map(), new Map(), [], new Map()];
  const reader = {
    remembered: ({ name }) => cached.get(name),
    fold: async ({ name }) => (loaded.push(name.replace('operation-', '')), stored.get(name)),
  };
  const scheduler = new Scheduler({ reader }, furtherNeeds);
  function store(id, { status = 'approved', size = 2000, isCached = true, ...facts } = {}) {
    const proposal = { status, facts: { agent: 'bot', effect: 'reversible', connection: 'shop', ...facts } };
    const folded = { state: [proposal], end: { revision: 1 }, size };
    stored.set(`operation-${id}`, folded);
    if (isCached) cached.set(`operation-${id}`, folded);
  }
  const run = (id, revision = 1) =>
    scheduler.run(id, revision, () => new Promise((end) => running.set(id, end)));
  async function settle() {
    for (let turn = 0; turn < 10; turn++) await nextTurn();
  }
  return {
    ...{ scheduler, store, run, loaded, running, settle },
    /** Says how many of these new steps start. */
    async add(name, count, options?) {
      const ids = Array.from({ length: count }, (_, index) => `${name}${index}`);
      for (const id of ids) void (store(id, options), run(id));
      await settle();
      return ids.filter((id) => running.has(id)).length;
    },
    end: (id) => (running.get(id)(), settle()),
  };
}

test('writes that hang leave places for other agents, other connections, reads and recovery', async () => {
  const { add } = newScheduler();
  expect(await add('hanging', 600)).toBe(512);
  expect(await add('second', 600, { agent: 'second' })).toBe(171);
  expect(await add('third', 5, { agent: 'third' })).toBe(5);
  expect(await add('elsewhere', 5, { connection: 'desk' })).toBe(5);
  expect(await add('recovery', 5, { status: 'unknown' })).toBe(5);
  expect(await add('read', 600, { effect: 'read' })).toBe(512);
});

test('large operations run a few at a time, and small ones do not wait for them', async () => {
  const { add, end, running } = newScheduler();
  expect(await add('large', 30, { size: 4 * MEBIBYTE, isCached: false })).toBe(2);
  expect(await add('huge', 30, { size: 20 * MEBIBYTE, agent: 'second' })).toBe(1);
  expect(await add('small', 30, { agent: 'third' })).toBe(30);
  await end('huge0');
  await end('large0');
  expect([running.has('huge1'), running.has('huge2')]).toEqual([true, false]);
});

test('an operation is loaded only if memory does not reach the event that woke it', async () => {
  const { store, run, loaded, running, settle } = newScheduler();
  for (const id of ['known', 'behind']) store(id);
  store('unknown', { isCached: false });
  void [run('known'), run('behind', 2), run('unknown')];
  await settle();
  expect([loaded, running.size]).toEqual([['behind', 'unknown'], 3]);
});

test("few operations are loaded at once, and one agent's load does not wait behind another's", async () => {
  const { scheduler, store, run, loaded } = newScheduler();
  const ids = Array.from({ length: 100 }, (_, index) => `${index}`.padStart(24, '0'));
  for (const id of ids) {
    const data = { agent: id === ids[99] ? 'quiet' : 'bot', effect: 'reversible' };
    scheduler.note({ type: 'ProposalMade', stream: `operation-${id}`, data });
    store(id, { isCached: false });
    void run(id);
  }
  await Promise.resolve();
  expect(loaded).toEqual([...ids.slice(0, 8), ids[99]]);
  scheduler.stop();
});

function withOneSocket() {
  const sockets = new Shares(1);
  return newScheduler(() => [[sockets, 1]]);
}

test('a step that leaves a request open keeps its place until that ends', async () => {
  const { scheduler, add, end, running, settle } = withOneSocket();
  await add('write', 2);
  let answer;
  scheduler.keepPlace('write0', new Promise((resolve) => (answer = resolve)));
  await end('write0');
  expect(running.has('write1')).toBe(false);
  answer();
  await settle();
  expect(running.has('write1')).toBe(true);
});

test('a waiting step whose proposal has ended waits no longer', async () => {
  const { scheduler, add, store, running, settle } = withOneSocket();
  await add('write', 3);
  store('write2', { status: 'stopped', isCached: false });
  scheduler.reconsider('write2');
  await settle();
  expect([...running.keys()]).toEqual(['write0', 'write2']);
  expect(scheduler.waitingSteps()).toMatchObject([{ operationId: 'write1' }]);
});
