import { activeStops, liftStop, Names, STOPS } from '@countersign/core';
import { newLog } from '@countersign/log/fixture';
import { expect, test } from 'vitest';
import { signalBreakers } from './breakers.ts';

const BREAKER = { trigger: 'authorization_error', threshold: 3, window: '1h', scope: 'agent', shadow: false };

function withBreaker(changes?) {
  const log = newLog();
  const configuration = { document: { agents: {}, breakers: [{ ...BREAKER, ...changes }] } };
  const operator = log.as('approval');
  const stops = async () => activeStops(await operator.reader.load(STOPS));
  return {
    stops,
    store: log.store,
    async resume() {
      const [{ stopId }] = await stops();
      await operator.journal.change(STOPS, (state) => liftStop(state, stopId, 'oncall'));
    },
    /** Gives a function by which that process reports the denials of some proposals, all at once. */
    newProcess() {
      const context = { ...log.as('proposer'), names: new Names('log', 'secret', false) };
      const facts = { agent: 'bot', action: null, connection: null };
      return (...ids) =>
        Promise.all(
          ids.map((id) => signalBreakers(context, configuration, { id, facts }, [BREAKER.trigger])),
        );
    },
  };
}

test('a breaker counts each proposal once, across processes, and stops at its threshold', async () => {
  const { newProcess, stops } = withBreaker();
  const [here, there] = [newProcess(), newProcess()];
  await here('a');
  await there('a', 'b');
  expect(await stops()).toEqual([]);
  await here('c');
  expect(await stops()).toMatchObject([{ scope: { agent: 'bot' }, by: null, evidence: ['a', 'b', 'c'] }]);
});

test('a burst sets one stop, and what comes under that stop does not count after the resume', async () => {
  const { newProcess, stops, resume } = withBreaker();
  const deny = newProcess();
  await deny(...'abcdefgh');
  expect(await stops()).toHaveLength(1);
  await resume();
  await deny('i', 'j');
  expect(await stops()).toEqual([]);
});

test('a process with a stale count sets no stop after a resume', async () => {
  const { newProcess, stops, resume } = withBreaker();
  const [stale, other] = [newProcess(), newProcess()];
  await stale('a', 'b');
  await other('c');
  await resume();
  await stale('d');
  expect(await stops()).toEqual([]);
  await stale('e', 'f');
  expect(await stops()).toMatchObject([{ evidence: ['d', 'e', 'f'] }]);
});

test('a shadow breaker stops nothing', async () => {
  const { newProcess, stops } = withBreaker({ shadow: true });
  await newProcess()(...'abcd');
  expect(await stops()).toEqual([]);
});

test('a hit costs the same whatever the threshold, and a process that starts goes on with the count', async () => {
  const { newProcess, stops, store } = withBreaker({ threshold: 60 });
  const ids = Array.from({ length: 60 }, (_, at) => `p${at}`);
  await newProcess()(...ids.slice(0, 59));
  const { event } = (await store.readAll(undefined, 100)).at(-1);
  expect(event).toMatchObject({ type: 'BreakerHit', data: { hit: { proposalId: 'p58' } } });
  await newProcess()('p3', 'p40');
  expect(await stops()).toEqual([]);
  await newProcess()('p59');
  expect(await stops()).toMatchObject([{ evidence: ids }]);
});
