import { sourceOfLog, verify } from '@countersign/audit';
import { placeStop, STOPS } from '@countersign/core';
import { expect, test } from 'vitest';
import { codesOf, newLog, toText, verifyText } from './fixture.ts';

const approved = (history, options?) => history.propose(options).ask().vote().approve();
const later = (history, steps, ms) => {
  history.nowMs += ms;
  return steps;
};
const stopped = (history, steps, scope?) => {
  history.stop(scope);
  return steps;
};
const run = (steps) => steps.start().succeed();

const BUDGET = {
  rule: 'daily',
  role: 'treasurer',
  quorum: 1,
  byRequester: false,
  limit: { max: 10, window: '24h' },
};
/** The proposal takes 11 of a budget of 10. */
const overBudget = (history, steps) => {
  const ledger = { spent: [], reserved: [{ proposalId: steps.id, amount: 11 }] };
  history.add(
    `limit-${'0'.repeat(24)}`,
    'LimitReserved',
    { limit: 'daily', proposalId: steps.id, budget: BUDGET },
    ledger,
  );
  return steps;
};
const askedAgain = (history, steps) =>
  steps.add('ApprovalRequestedAgain', {
    cause: 'limit',
    requirements: [BUDGET],
    expiresAtMs: history.nowMs + 9000,
  });

/** Every event in these is signed with the right key. */
const BROKEN = {
  'an approval without a vote': ['unapproved_effect', (h) => run(h.propose().ask().approve())],
  'a vote without the role': [
    'unapproved_effect',
    (h) => run(h.propose().ask().vote('intern', []).approve()),
  ],
  'one voter counted twice': [
    'unapproved_effect',
    (h) => run(h.propose().ask({ quorum: 2 }).vote().vote().approve()),
  ],
  'a vote by the agent’s owner': ['unapproved_effect', (h) => run(h.propose().ask().vote('owner').approve())],
  'an edit by the agent’s owner that a rule let through': [
    'unapproved_effect',
    (h) => run(h.propose({ isOwnersEdit: true }).allow()),
  ],
  'a stranger confirming for the requester': [
    'unapproved_effect',
    (h) => run(h.propose({ onBehalfOf: 'kim' }).ask({ byRequester: true }).vote().approve()),
  ],
  'a write past a budget that a rule let through': [
    'unapproved_effect',
    (h) => run(overBudget(h, h.propose().allow())),
  ],
  'a write past a budget with the votes of another role': [
    'unapproved_effect',
    (h) => run(overBudget(h, approved(h))),
  ],
  'an approval on the earlier votes, after a budget asked for more': [
    'unapproved_effect',
    (h) => run(askedAgain(h, approved(h)).approve()),
  ],
  'a start after going back to people': ['broken_lifecycle', (h) => run(askedAgain(h, approved(h)))],
  'a start after the approval expired': ['unapproved_effect', (h) => run(later(h, approved(h), 900_000))],
  'an effect without a start': ['unapproved_effect', (h) => approved(h).succeed()],
  'a start that went round the approval': ['unapproved_effect', (h) => run(h.propose().ask().doubt())],
  'a read that was denied': [
    'unapproved_effect',
    (h) => h.propose({ effect: 'read' }).add('ProposalDenied').succeed(),
  ],
  'a start while pending': ['broken_lifecycle', (h) => run(h.propose().ask())],
  'an approval of another digest': [
    'broken_lifecycle',
    (h) => run(h.propose().ask().vote().approve({ digest: 'v1:0' })),
  ],
  'a digest of something that was not shown': ['broken_lifecycle', (h) => h.propose({ digest: 'v1:0' })],
  'two effects of one operation': [
    'second_effect',
    (h) => {
      const first = approved(h).start().add('ExecutionFailed');
      run(approved(h, { operationId: first.operationId, place: 2 }));
      first.succeed();
    },
  ],
  'a start under a stop': ['effect_under_stop', (h) => run(stopped(h, approved(h)))],
  'a start under a stop on its target': [
    'effect_under_stop',
    (h) => run(stopped(h, approved(h), { target: 'order/*' })),
  ],
  'a send under a stop that got no answer': [
    'effect_under_stop',
    (h) => stopped(h, approved(h)).start().doubt(1),
  ],
  'a resend under a stop': ['effect_under_stop', (h) => stopped(h, approved(h).start()).start(2).succeed()],
  'an approval that a resumption released': [
    'effect_under_stop',
    (h) => {
      const steps = approved(h);
      h.stop().lift();
      run(steps);
    },
  ],
  'an approval that claims to follow a later stop': [
    'unapproved_effect',
    (h) => {
      const steps = h.propose().ask().vote().approve({ stopsRevision: 1 });
      h.stop().lift();
      run(steps);
    },
  ],
};

const KEPT = {
  'a stop that comes after the start': (h) => stopped(h, approved(h).start()).succeed(),
  'an edit by the agent’s owner that someone else approved': (h) => run(approved(h, { isOwnersEdit: true })),
  'a stop on something else': (h) => run(stopped(h, approved(h), { target: 'order/2' })),
  'a stop that was lifted before the approval': (h) => {
    h.stop().lift();
    run(approved(h));
  },
  'a start that ends as stopped': (h) => stopped(h, approved(h)).start().add('ProposalStopped'),
  'a late start that ends as expired': (h) => later(h, approved(h), 900_000).start().add('ProposalExpired'),
  'a resend that was held back, and then the first attempt’s answer': (h) =>
    stopped(h, approved(h).start()).start(2).doubt().succeed(),
  'an undo while its agent is stopped': (h) =>
    run(stopped(h, approved(h, { undoes: 'x' }), { agent: 'support-bot' })),
  'a read under a stop': (h) => stopped(h, h.propose({ effect: 'read' }).allow()).succeed(),
};

test.for(Object.keys(BROKEN))('%s is a fault, though it is signed with the real keys', async (name) => {
  const [code, write] = BROKEN[name];
  const log = newLog();
  write(log.history);
  expect((await log.verify()).faults).toMatchObject([{ code, stream: expect.stringMatching(/^operation-/) }]);
});

test.for(Object.keys(KEPT))('%s breaks no promise', async (name) => {
  const log = newLog();
  KEPT[name](log.history);
  log.history.checkpoint();
  expect(await log.verify()).toMatchObject({ faults: [], unchecked: [] });
});

test('an effect that an operator confirmed after a restore is reported as unchecked', async () => {
  const log = newLog();
  log.history
    .propose()
    .ask()
    .doubt(0, 'admin')
    .add('EffectConfirmed', { by: ['oncall'] });
  const { faults, unchecked } = await log.verify();
  expect([faults, codesOf(unchecked)]).toEqual([[], ['restored', 'uncovered']]);
});

test('without payloads, roles and a stop on one target are still checked, and a pattern is said not to be', async () => {
  const log = newLog();
  const { history } = log;
  run(history.propose().ask().vote('intern', []).approve());
  run(stopped(history, approved(history), { target: 'order/1' }));
  run(stopped(history, approved(history, { target: 'order/2' }), { target: 'order/*' }));
  const { faults, unchecked } = await verifyText(toText(await log.export({ payloads: false })));
  expect(codesOf(faults)).toEqual(['unapproved_effect', 'effect_under_stop']);
  expect(codesOf(unchecked)).toContain('targets_unknown');
});

test.for([
  ['order/1', ['effect_under_stop']],
  ['order/2', []],
])(
  'a stop on the private target %s is checked with payloads, and is a gap without',
  async ([target, codes]) => {
    const log = newLog();
    const steps = approved(log.history);
    const order = {
      stopId: 'stop_1',
      scope: { target },
      by: 'oncall',
      trigger: null,
      evidence: [],
      reason: 'Why.',
    };
    const [{ type, data, payload }] = placeStop(STOPS.kind.initial, order);
    log.history.add(STOPS.name, type, data, payload);
    run(steps);
    expect(codesOf((await log.verify()).faults)).toEqual(codes);
    const { faults, unchecked } = await verifyText(toText(await log.export({ payloads: false })));
    expect([faults, codesOf(unchecked)]).toEqual([[], expect.arrayContaining(['targets_unknown'])]);
  },
);

test('a snapshot that leaves out an active stop is a fault, and hides no effect under that stop', async () => {
  const log = newLog();
  const steps = approved(log.history);
  log.history.stop();
  log.history.add(STOPS.name, 'SnapshotTaken', { active: [], lifted: [], forgottenRevision: -1 });
  run(steps);
  expect(codesOf((await log.verify()).faults)).toEqual(['broken_lifecycle', 'effect_under_stop']);
});

test('a filtered export keeps the stops, so an effect under one still shows', async () => {
  const log = newLog();
  const { id } = run(stopped(log.history, approved(log.history)));
  const { faults } = await verifyText(toText(await log.export({ filter: { proposal: id } })));
  expect(codesOf(faults)).toEqual(['effect_under_stop']);
});

test('a verification gives way to other work, and ends when its caller hangs up', async () => {
  const log = newLog();
  for (let count = 0; count < 30; count++) run(approved(log.history));
  await log.save();
  const caller = new AbortController();
  setImmediate(() => caller.abort());
  await expect(verify(sourceOfLog(log.as('approval').reader, { signal: caller.signal }))).rejects.toThrow(
    'aborted',
  );
});
