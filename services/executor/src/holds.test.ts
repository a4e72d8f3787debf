import { Names, operationIdOfStream } from '@countersign/core';
import { expect, test } from 'vitest';
import { takeTargets } from './holds.ts';

const idOf = (number) => `${String(number).padStart(24, '0')}-1`;

/** Writes to one target, each `approved` until `statuses` says otherwise. */
function contest() {
  const [states, statuses, appended] = [new Map(), new Map(), []];
  async function load({ name, kind }) {
    const operationId = operationIdOfStream(name);
    if (!operationId) return states.get(name) ?? kind.initial;
    return [{ id: `${operationId}-1`, facts: {}, status: statuses.get(Number(operationId)) ?? 'approved' }];
  }
  async function recordWith(stream, gather, decide) {
    const before = await load(stream);
    const decided = decide(await gather(before));
    appended.push(...decided.events);
    const state = decided.events.reduce((state, event) => stream.kind.evolve(state, event), before);
    states.set(stream.name, state);
    return { state, decided };
  }
  const record = (stream, decide) => recordWith(stream, decide, (events) => ({ events }));
  const executor = {
    names: new Names('log', 'secret', false),
    reader: { load },
    watcher: { load },
    journal: { record, recordWith },
  };
  const review = { targets: ['order/1'], conditional: true };
  // The job is as a slow executor loaded it, whatever the log says by now.
  const take = async (number) =>
    (await takeTargets({ executor, proposal: { id: idOf(number), status: 'approved' }, review }))?.outcome;
  return { take, statuses, appended };
}

test('a write that another executor has ended takes no place in the order of its target', async () => {
  const { take, statuses, appended } = contest();
  statuses.set(1, 'executed');
  await take(1);
  expect(appended).toEqual([]);
  await take(2);
  expect(appended).toMatchObject([{ type: 'TargetTaken' }]);
});

test('any number of writes take a target in the order in which they came, whoever looks first', async () => {
  const { take, statuses } = contest();
  const came = Array.from({ length: 110 }, (_, number) => number);
  for (const number of came) await take(number);
  for (const number of [50, 101, 102, 106]) statuses.set(number, 'cancelled');
  const expected = [...came.filter((number) => !statuses.has(number)), 110];

  const ran = [];
  while (ran.length < expected.length) {
    const open = expected.filter((number) => !statuses.has(number));
    // The latest look first. One of them comes only now, when places are free.
    for (const number of new Set([...open.slice(-8).reverse(), open[0]])) {
      if ((await take(number)) !== 'taken') continue;
      ran.push(number);
      statuses.set(number, 'executed');
    }
  }
  expect(ran).toEqual(expected);
});
