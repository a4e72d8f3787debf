import { expect, onTestFinished, test, vi } from 'vitest';
import { Pacer } from './pacer.ts';

/** Its work never ends, and a turn of the event loop passes only when the test says so. */
function newPacer() {
  vi.useFakeTimers({ toFake: ['performance'] });
  const due = [];
  vi.stubGlobal('setImmediate', (callBack) => due.push(callBack));
  onTestFinished(() => void vi.useRealTimers().unstubAllGlobals());
  const [pacer, started] = [new Pacer(), []];
  const work = (flow) => () => (started.push(flow), new Promise(() => undefined));
  return {
    add(agent, count = 1, flow = agent) {
      for (let index = 0; index < count; index++) void pacer.run(agent, flow, work(flow));
      return started.splice(0).join('');
    },
    async turns(count) {
      const each = [];
      while (each.length < count) {
        for (const callBack of due.splice(0)) callBack();
        await Promise.resolve();
        each.push(started.splice(0).join(''));
      }
      return each;
    },
  };
}

const lengthsOf = (turns) => turns.map(({ length }) => length);

test('a busy agent that is alone starts 64 pieces of work in each turn', async () => {
  const { add, turns } = newPacer();
  expect(add('a', 200)).toHaveLength(4 + 64);
  expect(lengthsOf(await turns(4))).toEqual([64, 64, 4, 0]);
});

test("a quiet agent's work starts at once, and a flood makes way for it for a while", async () => {
  const { add, turns } = newPacer();
  add('a', 500);
  expect(add('q')).toBe('q');
  expect(lengthsOf(await turns(8))).toEqual([1, 0, 0, 0, 1, 0, 0, 0]);
  vi.advanceTimersByTime(50);
  expect(lengthsOf(await turns(4))).toEqual([1, 0, 1, 0]);
  vi.advanceTimersByTime(10_000);
  expect(lengthsOf(await turns(2))).toEqual([64, 64]);
});

test('busy agents take turns at one portion, and do not shrink it for each other', async () => {
  const { add, turns } = newPacer();
  for (const agent of 'ab') add(agent, 500);
  expect(await turns(1)).toEqual(['ab'.repeat(32)]);
});

test("an agent's read does not wait behind its own flood of writes, nor slow that down", async () => {
  const { add, turns } = newPacer();
  add('a', 500, 'w');
  expect(add('a', 1, 'r')).toBe('r');
  expect(lengthsOf(await turns(1))).toEqual([64]);
});
