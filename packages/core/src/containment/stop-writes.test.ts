import { expect, test } from 'vitest';
import { STATUSES } from '../operation/proposal.ts';
import { stagesUnder, wasUnderWayAt } from './stop-writes.ts';
import { findUnmatchedField, namesCoveredBy } from './unmatched-scope.ts';

const write = (status, more?, facts?) => ({
  status,
  facts: { agent: 'bot', undoes: null, effect: 'reversible', tokenIds: [], ...facts },
  execution: { firstStartedAtMs: 50 },
  ...more,
});

test('a stop concerns the writes that wait, are approved or have started, and no read, ended write or undo', () => {
  const stages = STATUSES.filter((status) => status !== 'running').flatMap((status) =>
    stagesUnder({ agent: 'bot' }, write(status)),
  );
  expect(stages).toEqual(['waiting', 'waiting', 'approved', 'started', 'started']);
  expect(stagesUnder({}, write('pending', {}, { effect: 'read' }))).toEqual([]);
  expect(stagesUnder({ agent: 'bot' }, write('pending', {}, { undoes: 'p' }))).toEqual([]);
});

test('a plan counts as those of its steps that a stop covers, until each has a proposal of its own', () => {
  const steps = ['note', 'refund', 'note'].map((name) => ({ review: { action: { name }, targets: [] } }));
  const plan = (status, progress?) =>
    write(status, { progress, execution: undefined, details: { review: { plan: { steps } } } }, { plan: {} });
  expect(stagesUnder({ action: 'note' }, plan('pending'))).toEqual(['waiting', 'waiting']);
  expect(stagesUnder({ action: 'note' }, plan('running', { turns: [{}] }))).toEqual(['approved']);
  expect(stagesUnder({}, plan('running', { turns: [{}], withdrawnBy: 'bot' }))).toEqual([]);
  expect(stagesUnder({}, plan('partial', { turns: [{}] }))).toEqual([]);
});

test.each([
  ['is still unknown', write('unknown'), true],
  ['took effect after the stop', write('executed', { updatedAtMs: 110 }), true],
  ['took effect before the stop', write('executed', { updatedAtMs: 90 }), false],
  ['was held back after its start', write('stopped', { updatedAtMs: 110 }), false],
  ['started after the lifting', write('executing', { execution: { firstStartedAtMs: 210 } }), false],
  ["is another agent's", write('unknown', {}, { agent: 'other' }), false],
])('whether a stop came too late for a write that %s', (_, proposal, expected) => {
  const stop = { scope: { agent: 'bot' }, setAtMs: 100, lifted: { timeMs: 200 } };
  expect(wasUnderWayAt(stop, proposal)).toBe(expected);
});

const WRITERS = [
  {
    agent: 'bot',
    action: 'refund',
    connection: 'shop',
    targets: ['order/**'],
    allowedTargets: ['order/eu/*'],
  },
  {
    agent: 'desk',
    action: 'refund',
    connection: 'shop',
    targets: ['order/**'],
    allowedTargets: ['order/us/*'],
  },
  { agent: 'desk', action: 'close', connection: 'help', targets: ['ticket/**'], allowedTargets: ['**'] },
  { agent: null, action: 'refund', connection: 'shop', targets: ['order/**'], allowedTargets: ['**'] },
];

test('a scope covers only the names that a write to its target can have', () => {
  expect(namesCoveredBy({ target: 'Order/EU/1' }, WRITERS)).toEqual({
    agents: ['bot'],
    actions: ['refund'],
    connections: ['shop'],
    includesUndos: true,
  });
  expect(namesCoveredBy({ agent: 'desk' }, WRITERS)).toMatchObject({
    actions: ['refund', 'close'],
    includesUndos: false,
  });
});

test('a scope covers no name exactly when it would be refused', () => {
  const choices = {
    agent: ['bot', 'desk'],
    action: ['close'],
    task: ['t'],
    target: ['order/eu/1', 'order/x', '1', '**'],
  };
  const scopes = Object.entries(choices).reduce(
    (some, [field, values]) =>
      some.flatMap((scope) => [scope, ...values.map((value) => ({ ...scope, [field]: value }))]),
    [{}],
  );
  expect(scopes.filter((scope) => namesCoveredBy(scope, WRITERS).actions.length === 0)).toEqual(
    scopes.filter((scope) => findUnmatchedField(scope, WRITERS)),
  );
});
