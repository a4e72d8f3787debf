import { join } from 'node:path';
import { NOTE_SIGNERS, TRANSITIONS } from '@countersign/core';
import { newLog } from '@countersign/log/fixture';
import Database from 'better-sqlite3';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { OpenWork } from './open-work.ts';

const [A, B] = ['a', 'b'].map((letter) => letter.repeat(24));
const DATA = {
  ApprovalRequested: { expiresAtMs: 900_000 },
  DeadlineShortened: { expiresAtMs: 60_000 },
  ProposalAllowed: { expiresAtMs: 900_000, lane: 'target' },
  ExecutionStarted: { leaseUntilMs: 13_000 },
  ProposalApproved: { awaitsAgent: true },
  StartRequestEnded: { awaitsAgent: true },
  StartGranted: { leaseUntilMs: 600_000 },
};
const ASKED = ['ProposalMade', 'ApprovalRequested'];
const IDLE = [...ASKED, 'ProposalApproved'];
const GRANTED = [...IDLE, 'StartRequested', 'ExecutionStarted', 'StartGranted'];
const STARTED = ['ProposalMade', 'ProposalAllowed', 'ExecutionStarted'];

function newOpenWork(batchSize?) {
  const log = newLog();
  const openWork = new OpenWork(join(log.folder, 'work.db'), { ...log.as('projector'), batchSize });
  onTestFinished(() => openWork.close());
  /** Every event happens at time 0. */
  async function record(proposalId, types, more?) {
    for (const type of types) {
      const [signer] = TRANSITIONS[type]?.signers ?? NOTE_SIGNERS[type];
      const stream = `operation-${proposalId.slice(0, 24)}`;
      await log.append(signer, { stream, type, data: { proposalId, ...DATA[type] }, ...more });
    }
  }
  const statuses = async () => (await openWork.all()).map(({ proposalId, status }) => [proposalId, status]);
  return { log, openWork, record, statuses };
}

test.each([
  ['waits for policy, once its message has had its chance', ['ProposalMade'], 2000],
  ['waits for people, at its deadline', [...ASKED, 'VoteCast'], 900_000],
  ['has had its deadline brought forward, at the new one', [...ASKED, 'DeadlineShortened'], 60_000],
  ['runs, at the end of its lease', STARTED, 13_000],
  ['waits for its agent, at its deadline', IDLE, 900_000],
  ['its agent has asked to start, once its message has had its chance', [...IDLE, 'StartRequested'], 2000],
  [
    'its agent has stopped asking for, at its deadline',
    [...IDLE, 'StartRequested', 'StartRequestEnded'],
    900_000,
  ],
  ["its agent performs, at the end of the agent's lease", GRANTED, 600_000],
  ['has ended and then had a report, soon', [...GRANTED, 'EffectRuledOut', 'OutcomeReported'], 2000],
])('a proposal is due that %s', async (_, types, wakeAtMs) => {
  const { log, openWork, record } = newOpenWork(1);
  await record(`${A}-1`, types);
  const read = vi.spyOn(log.store, 'read');
  expect(await openWork.all()).toMatchObject([{ wakeAtMs, revision: types.length - 1 }]);
  expect(
    read.mock.calls.filter(([stream]) => stream !== 'trust'),
    'no operation is loaded',
  ).toEqual([]);
});

test('the open work is the same however the log is cut into batches, gaps and repeats', async () => {
  const LIVES = [
    [['ProposalMade'], 'proposed', 2000],
    [[...ASKED, 'VoteCast', 'DeadlineShortened'], 'pending', 60_000],
    [[...ASKED, 'DeadlineShortened', 'ProposalExpired']],
    [STARTED, 'executing', 13_000],
    [[...STARTED, 'ExecutionDeferred'], 'approved', 2000],
    [[...STARTED, 'OutcomeBecameUnknown'], 'unknown', 2000],
    [[...STARTED, 'ExecutionFailed', 'ExecutionSucceeded']],
  ];
  const agrees = async (lives, turns, batchSize) => {
    const idOf = (index) => `${String(index).padStart(24, '0')}-1`;
    const left = lives.map(([types], index) => ({ id: idOf(index), types: [...types], revision: 0 }));
    const entries = [];
    const beyond = (list, isWanted, limit) => Promise.resolve(list.filter(isWanted).slice(0, limit));
    const store = {
      head: () => entries.at(-1)?.position,
      readAll: (after = '', limit) => beyond(entries, ({ position }) => position > after, limit),
      readAllBefore: (before = 'z', limit) =>
        beyond(entries.toReversed(), ({ position }) => position < before, limit),
    };
    const reader = { store, requireUnderstood: () => undefined, voids: { dropFrom: (all) => all } };
    const openWork = new OpenWork(':memory:', { reader, batchSize });
    const append = (life) => {
      const [type, stream] = [life.types.shift(), `operation-${life.id.slice(0, 24)}`];
      const event = {
        stream,
        type,
        revision: life.revision++,
        timeMs: 0,
        data: { proposalId: life.id, ...DATA[type] },
      };
      entries.push({ position: String(1000 + entries.length), event });
    };
    let heardCount = 0;
    const hear = () => {
      const fresh = entries.slice(heardCount);
      if (fresh.length > 0)
        openWork.hear(entries[heardCount - 1]?.position ?? '', fresh.at(-1).position, fresh);
      heardCount = entries.length;
    };
    for (const turn of turns) {
      const { position, gaps } = openWork.knownCoverage();
      const [gap] = gaps;
      if (turn === 'follow') await openWork.catchUp();
      else if (turn === 'hear') hear();
      else if (turn === 'skip') await openWork.skipToEnd(position);
      else if (turn === 'fill') await (gap && openWork.fillBatch(gap));
      else if (left[turn % left.length].types.length > 0) append(left[turn % left.length]);
    }
    for (const life of left) while (life.types.length > 0) append(life);
    hear();
    const open = lives.flatMap(([, status, wakeAtMs], index) =>
      status ? { proposalId: idOf(index), status, wakeAtMs } : [],
    );
    expect(await openWork.all()).toMatchObject(open.reverse());
    const rowCount = openWork.view.opened.db.prepare('SELECT count(*) FROM open_work').pluck().get();
    expect(rowCount, 'nothing is left of those that ended').toBe(open.length);
    await openWork.close();
  };
  const turn = fc.oneof(
    { arbitrary: fc.nat(9), weight: 2 },
    fc.constantFrom('follow', 'hear', 'skip', 'fill'),
  );
  const lives = fc.array(fc.constantFrom(...LIVES), { minLength: 1, maxLength: 6 });
  const turns = fc.array(turn, { maxLength: 60, size: 'max' });
  await fc.assert(fc.asyncProperty(lives, turns, fc.integer({ min: 1, max: 4 }), agrees), {
    seed: 1,
    numRuns: 150,
  });
});

test.each([true, false])(
  'a late success leaves a later proposal open (read before the success: %s)',
  async (isRead) => {
    const { openWork, record, statuses } = newOpenWork();
    await record(`${A}-1`, [...STARTED, 'ExecutionFailed']);
    await record(`${A}-2`, ['ProposalMade']);
    if (isRead) await openWork.catchUp();
    await record(`${A}-1`, ['ExecutionSucceeded']);
    expect(await statuses()).toEqual([[`${A}-2`, 'proposed']]);
  },
);

test('there are no totals until the whole log has been read', async () => {
  const { openWork, record } = newOpenWork(2);
  await record(`${A}-1`, STARTED);
  await openWork.catchUp();
  expect(openWork.totals()).toBeUndefined();
  expect(await openWork.all()).toMatchObject([{ status: 'executing', lane: 'target' }]);
  expect(openWork.totals()).toEqual([{ status: 'executing', count: 1, oldestProposedAtMs: 0 }]);
});

test('a void ending leaves its proposal open', async () => {
  const { log, record, statuses } = newOpenWork();
  await record(`${A}-1`, STARTED);
  await log.retire('executor');
  await record(`${A}-1`, ['ExecutionSucceeded']);
  expect(await statuses()).toEqual([[`${A}-1`, 'executing']]);
});

test('no event in another stream can hide a proposal, whatever it says of itself', async () => {
  const { log, record, statuses } = newOpenWork();
  await record(`${A}-1`, ['ProposalMade']);
  await record(`${A}-1`, ['ProposalExpired', 'ProposalExpired'], { stream: `operation-${B}` });
  const db = new Database(join(log.folder, 'log.db'));
  db.exec(
    `UPDATE events SET event = json_set(event, '$.stream', 'operation-${A}') WHERE revision = 1`,
  ).close();
  expect(await statuses()).toEqual([[`${A}-1`, 'proposed']]);
});

test.each([{ data: null }, { timeMs: 'soon' }, { data: { proposalId: `${A}-1`, expiresAtMs: {}, lane: 7 } }])(
  'an event of the wrong shape holds up no other proposal: %j',
  async (edit) => {
    const { record, statuses } = newOpenWork();
    await record(`${A}-1`, ['ApprovalRequested'], { edit });
    await record(`${B}-1`, ['ProposalMade']);
    expect(await statuses()).toContainEqual([`${B}-1`, 'proposed']);
  },
);
