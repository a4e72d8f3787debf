import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { classifyArrival } from './arrival.ts';
import { approverOf, describeDeciders, enderOf, namesOfDeciders } from './attribution.ts';
import { decide } from './decide.ts';
import { evolveOperation } from './evolve.ts';
import { idempotencyKeyFor } from './names.ts';
import { hadNoEffect } from './proposal.ts';

const caller = { originHashes: ['me'], actions: ['refund'], scope: [['order/*']] };
const voter = (name, roles = ['finance']) => ({ name, roles, groups: [], tokenId: name, handoffId: null });

/** Each step makes a command from the operation as it stands. */
const make =
  (contentHash, revises = null) =>
  (operation) => ({
    type: 'MakeProposal',
    caller,
    earlierCount: operation.length,
    facts: {
      proposalId: `p${operation.length + 1}`,
      action: 'refund',
      effect: 'irreversible',
      digest: 'd',
      originHash: 'me',
      targetKeys: ['t'],
      tokenIds: [],
      contentHash,
      revises,
      undoes: null,
    },
    details: {
      review: { agent: { owner: 'olga', onBehalfOf: 'Kim' }, editors: ['ed'], targets: ['order/1'] },
    },
  });
const onLatest = (command) => (operation) => ({ nowMs: 10, ...command, proposalId: operation.at(-1)?.id });
const ask = (quorum = 1) =>
  onLatest({
    type: 'RecordVerdict',
    verdict: {
      decision: 'ask',
      expiresInMs: 100,
      requirements: [{ rule: 'r', role: 'finance', quorum, byRequester: false }],
    },
  });
const approve = (who, more?) => (operation) =>
  onLatest({
    type: 'ApproveProposal',
    voter: who,
    digest: 'd',
    validVoters: operation.at(-1)?.votes.map((vote) => vote.voter),
    ...more,
  })(operation);
const start = (attempt = 0, more?) =>
  onLatest({ type: 'StartExecution', attempt, isResend: attempt > 0, leaseUntilMs: 50, ...more });
const end = (status, attempt) =>
  onLatest({ type: 'EndWithoutEffect', attempt, ending: { status, code: status } });
const doubt = onLatest({ type: 'MarkUnknown', attempt: 1, cause: { code: 'no_answer' } });
const succeed = (stopIsSet = false) => onLatest({ type: 'RecordEffect', explanation: {}, stopIsSet });
const reject = onLatest({ type: 'RejectProposal', voter: voter('ann'), reason: 'No.' });
const cancel = onLatest({ type: 'CancelProposal', by: 'bot' });

/** The events, or else the refusal. */
function when(operation, step) {
  const { value, reason } = decide(operation, step(operation));
  return value ?? reason;
}
const fold = (operation, events) =>
  events.reduce((state, event) => evolveOperation(state, { ...event, timeMs: 0 }), operation);
const given = (...steps) => steps.reduce((operation, step) => fold(operation, when(operation, step)), []);
const PENDING = [make('a'), ask()];
const APPROVED = [...PENDING, approve(voter('ann'))];

describe('a key that arrives again', () => {
  const arriving = (steps, contentHash, revises = null, from = caller) => {
    const admission = classifyArrival(given(...steps), {
      caller: from,
      contentHashes: [contentHash],
      revises,
      action: 'refund',
      undoes: null,
    });
    return admission.ok ? (admission.value.replay?.id ?? 'new') : admission.reason.code;
  };

  test.each([
    [
      'with the content of any earlier proposal is that proposal',
      [...PENDING, make('b', 'p1')],
      'a',
      null,
      'p1',
    ],
    ['with other content while one waits is a conflict', PENDING, 'b', null, 'key_conflict'],
    [
      'with other content after an effect is a conflict',
      [...APPROVED, start(), succeed()],
      'b',
      null,
      'key_conflict',
    ],
    ['with other content after no effect is new', [...PENDING, reject], 'b', null, 'new'],
    ['revising an approved proposal is new', APPROVED, 'b', 'p1', 'new'],
    ['revising one that has started is refused', [...APPROVED, start()], 'b', 'p1', 'revision_conflict'],
    [
      'revising one that is not the latest is refused',
      [...PENDING, make('b', 'p1')],
      'c',
      'p1',
      'revision_conflict',
    ],
  ])('%s', (_, steps, content, revises, expected) => {
    expect(arriving(steps, content, revises)).toBe(expected);
  });

  test('from another context or a narrower scope learns only that it is a duplicate', () => {
    for (const outsider of [{ originHashes: ['other'] }, { scope: [['order/2']] }, { actions: [] }]) {
      expect(arriving(PENDING, 'a', null, { ...caller, ...outsider })).toBe('duplicate');
    }
  });
});

describe('approval', () => {
  test.each(['olga', 'kim', 'ed'])('%s is too close to the proposal to approve it', (name) => {
    expect(when(given(...PENDING), approve(voter(name)))).toMatchObject({ code: 'self_approval' });
  });

  test('a vote needs the role, the digest and time', () => {
    const codes = [
      approve(voter('ann', [])),
      approve(voter('ann'), { digest: 'x' }),
      approve(voter('ann'), { nowMs: 100 }),
    ];
    expect(codes.map((step) => when(given(...PENDING), step).code)).toEqual([
      'role_required',
      'digest_mismatch',
      'not_pending',
    ]);
  });

  test('no vote is taken while a write with an unknown outcome holds the target, but a retry stays harmless', () => {
    const held = approve(voter('ann'), { isTargetUnresolved: true });
    expect(when(given(...PENDING), held)).toMatchObject({ code: 'target_unresolved' });
    expect(when(given(make('a'), ask(2), approve(voter('ann'))), held)).toEqual([]);
  });

  test('a quorum counts each person once, and only while they still stand', () => {
    const half = given(make('a'), ask(2), approve(voter('ann')));
    const typesOf = (step) => when(half, step).map(({ type }) => type);
    expect(typesOf(approve(voter('ann')))).toEqual([]);
    expect(typesOf(approve(voter('bob'), { validVoters: [voter('ann', [])] }))).toEqual(['VoteCast']);
    expect(typesOf(approve(voter('bob')))).toEqual(['VoteCast', 'ProposalApproved']);
  });
});

const UNKNOWN = [...APPROVED, start(), doubt];
const resolve = (more?) =>
  onLatest({ type: 'ResolveOutcome', by: 'ops', outcome: 'done', reason: 'Seen.', ...more });

describe('who approved a proposal and what ended it', () => {
  const allow = onLatest({
    type: 'RecordVerdict',
    verdict: { decision: 'allow', expiresInMs: 100, requirements: [], rules: ['small'] },
  });
  const deny = (code) =>
    onLatest({ type: 'EndWithoutEffect', attempt: 0, ending: { status: 'denied', code } });
  const made = (operation) => {
    const command = make('a')(operation);
    return { ...command, facts: { ...command.facts, agent: 'bot' } };
  };

  test.each([
    ['', PENDING],
    ['Approved by ann.', [...APPROVED, start(), succeed()]],
    ['Approved by ann.', UNKNOWN],
    ['Allowed by the rule small, without asking anyone.', [make('a'), allow]],
    ['Approved by ann. Ended by a limit.', [...APPROVED, deny('limit_exceeded')]],
    ['Approved by ann. Ended by a change.', [...APPROVED, end('stale', 0)]],
    ['Approved by ann. Ended by a stop.', [...APPROVED, end('stopped', 0)]],
    ['Approved by ann. Withdrawn by ops.', [...APPROVED, onLatest({ type: 'CancelProposal', by: 'ops' })]],
    ['Approved by ann. Replaced by a newer proposal.', [...APPROVED, make('b', 'p1')]],
    ['Approved by ann. Resolved by ops, who recorded that it took effect.', [...UNKNOWN, resolve()]],
    ['Withdrawn by its agent.', [made, cancel]],
    ['Rejected by ann.', [make('a'), ask(2), approve(voter('bob')), reject]],
  ])('are told as "%s"', (sentences, steps) => {
    expect(describeDeciders(given(...steps)[0]).join(' ')).toBe(sentences);
  });

  test('resolving keeps the approver, and a late success overrules the operator', () => {
    const [resolved] = given(...UNKNOWN, resolve({ outcome: 'none' }));
    expect(namesOfDeciders(resolved)).toEqual(['ann', 'ops']);
    const [overruled] = given(...UNKNOWN, resolve({ outcome: 'none' }), succeed(true));
    expect([approverOf(overruled), enderOf(overruled)]).toEqual([
      { kind: 'people', names: ['ann'] },
      undefined,
    ]);
  });
});

describe('a decision that is sent again', () => {
  const vote = (comment?) => approve(voter('ann'), { comment });
  const rejectFor = (reason) => onLatest({ type: 'RejectProposal', voter: voter('ann'), reason });
  const HALF = [make('a'), ask(2), vote('Fine.')];
  const WHOLE = [...PENDING, vote('Fine.')];
  const RESOLVED = [...UNKNOWN, resolve()];

  test.each([
    ['a vote', HALF, vote('Fine.')],
    ['a vote without its comment', HALF, vote()],
    ['the last vote', WHOLE, vote('Fine.')],
    ['a rejection', [...PENDING, reject], reject],
    ['an outcome', RESOLVED, resolve()],
  ])('is harmless as a retry of %s', (_, steps, retry) => {
    expect(when(given(...steps), retry)).toEqual([]);
  });

  const BY_OPS = 'Resolved by ops, who recorded that it took effect.';
  test.each([
    ['comment', HALF, vote('Wait.'), 'already_voted', 'you have already voted'],
    ['comment after approval', WHOLE, vote('Wait.'), 'already_voted', 'you have already voted'],
    ['reason to reject', [...PENDING, reject], rejectFor('Fraud.'), 'not_pending', 'Rejected by ann.'],
    ['outcome', RESOLVED, resolve({ outcome: 'none' }), 'not_unknown', BY_OPS],
    ['reason for the outcome', RESOLVED, resolve({ reason: 'Told.' }), 'not_unknown', BY_OPS],
    ['reference', RESOLVED, resolve({ reference: 're_1' }), 'not_unknown', BY_OPS],
    ['operator', RESOLVED, resolve({ by: 'eve' }), 'not_unknown', BY_OPS],
  ])('is refused with another %s, and says what stands', (_, steps, again, code, words) => {
    const refusal = when(given(...steps), again);
    expect(refusal).toMatchObject({ code, message: expect.stringContaining(words) });
    expect(refusal.message).toContain('not recorded');
  });
});

describe('execution', () => {
  test('an approval is consumed once, and not after its deadline', () => {
    expect(when(given(...APPROVED, start()), start())).toMatchObject({ code: 'overtaken' });
    expect(when(given(...APPROVED), start(0, { nowMs: 100 }))).toMatchObject({ code: 'expired' });
  });

  test('what an executor learnt before the latest attempt cannot end the proposal', () => {
    expect(when(given(...APPROVED, start()), end('stale', 0))).toMatchObject({ code: 'overtaken' });
    expect(when(given(...APPROVED, start(), start(1)), end('failed', 1))).toMatchObject({
      code: 'overtaken',
    });
  });

  test('a success overturns a failure only under a stop', () => {
    const failed = given(...APPROVED, start(), end('failed', 1));
    expect(when(failed, succeed())).toMatchObject({ code: 'late_effect' });
    expect(fold(failed, when(failed, succeed(true)))).toMatchObject([
      { status: 'executed', code: 'late_effect' },
    ]);
  });

  test("the target's key changes only after a certain failure", () => {
    const keyAfter = (...steps) => idempotencyKeyFor('log', 'op', given(...steps));
    expect([keyAfter(...PENDING, reject), keyAfter(...APPROVED, end('stale', 0))]).toEqual([
      keyAfter(),
      keyAfter(),
    ]);
    expect(keyAfter(...APPROVED, start(), end('failed', 1))).not.toBe(keyAfter());
  });

  test('a late success does not hand its key to the proposal that followed its failure', () => {
    const failed = given(...APPROVED, start(), end('failed', 1));
    const overturned = fold(failed, when(failed, succeed(true)));
    expect(idempotencyKeyFor('log', 'op', overturned)).toBe(idempotencyKeyFor('log', 'op', failed));
  });
});

test('a stream that skips a step does not fold', () => {
  const forged = { type: 'ExecutionStarted', data: { proposalId: 'p1', digest: 'd' } };
  expect(() => fold(given(...PENDING), [forged])).toThrow(/cannot follow the status pending/);
  expect(() => fold(given(...APPROVED), [{ ...forged, data: { proposalId: 'p1', digest: 'x' } }])).toThrow(
    /another digest/,
  );
});

test('in any order of commands, at most one proposal is live or has taken effect, and only with a vote', () => {
  const steps = [
    make('a'),
    make('b'),
    make('c', 'p1'),
    make('d', 'p2'),
    ask(),
    approve(voter('ann')),
    reject,
    cancel,
    start(),
    start(1),
    doubt,
    succeed(),
    end('stale', 0),
    end('failed', 1),
  ];
  const holds = (sequence) => {
    let operation = [];
    for (const step of sequence) {
      const decision = when(operation, step);
      if (Array.isArray(decision)) operation = fold(operation, decision);
      expect(operation.slice(0, -1).every(({ status }) => hadNoEffect(status))).toBe(true);
      expect(operation.filter(({ execution, votes }) => execution && votes.length === 0)).toEqual([]);
    }
  };
  fc.assert(fc.property(fc.array(fc.constantFrom(...steps), { minLength: 30, maxLength: 60 }), holds), {
    seed: 1,
    numRuns: 300,
  });
});

describe('a proposal that a held call made', () => {
  const makeHeld = (operation) => {
    const command = make('a')(operation);
    return { ...command, details: { ...command.details, madeByHeldCall: true } };
  };
  const HELD = [makeHeld, ask()];
  const onFirst = (command) => () => ({ ...command, proposalId: 'p1' });
  const join = (callId) => onFirst({ type: 'JoinCall', callId });
  const leave = (callId) => onFirst({ type: 'LeaveCall', callId });
  const STARTED = [approve(voter('ann')), start()];
  const putOff = onLatest({
    type: 'DeferExecution',
    attempt: 1,
    retryAtMs: 20,
    cause: { code: 'rate_limited' },
  });

  test.each([
    ['is withdrawn when that call gives up', [leave('p1')], 'cancelled'],
    ['stays for a call that has joined', [join('b'), leave('p1')], 'pending'],
    ['stays for its maker', [join('b'), leave('b'), leave('b')], 'pending'],
    ['is withdrawn by the last to give up', [join('b'), join('b'), leave('p1'), leave('b')], 'cancelled'],
    ['stays for a caller who was told', [join('b'), join(null), leave('p1'), leave('b')], 'pending'],
    ["is withdrawn with a reviewer's edit", [make('b', 'p1'), leave('p1')], 'cancelled'],
    ['stays through an edit for a call that joined', [join('b'), make('b', 'p1'), leave('p1')], 'proposed'],
    [
      'is withdrawn once its start is given back',
      [...STARTED, leave('p1'), putOff, leave('p1')],
      'cancelled',
    ],
    [
      'stays for a call that joined as it ran',
      [...STARTED, leave('p1'), join('b'), putOff, leave('p1')],
      'approved',
    ],
  ])('%s', (_, steps, status) => expect(given(...HELD, ...steps).at(-1).status).toBe(status));

  test('records no more joins once a caller has been told, and none of any other proposal', () => {
    expect(when(given(...HELD, join(null)), join('b'))).toEqual([]);
    expect(when(given(...PENDING), join('b'))).toEqual([]);
  });
});

test('a deadline is only ever brought forward, and only before the start', () => {
  const shorten = (expiresAtMs) => onLatest({ type: 'ShortenDeadline', expiresAtMs });
  expect(given(...PENDING, shorten(40), shorten(60))[0]).toMatchObject({
    status: 'pending',
    expiresAtMs: 40,
  });
  expect(given(...APPROVED, start(), shorten(40))[0].expiresAtMs).toBe(100);
  const longer = { type: 'DeadlineShortened', data: { proposalId: 'p1', expiresAtMs: 101 } };
  expect(() => fold(given(...PENDING), [longer])).toThrow('only be brought forward');
});

test('the doubt of a resend whose append failed is recorded only if that very start is in the log', () => {
  const doubtOfResend = onLatest({
    type: 'MarkUnknown',
    attempt: 2,
    claim: 'ours',
    cause: { code: 'no_answer' },
  });
  const sent = [...APPROVED, start(0, { repeatableUntilMs: 1e9 })];
  const after = (...steps) => when(given(...sent, ...steps), doubtOfResend);
  expect(after(start(1, { claim: 'ours' }))).toMatchObject([{ type: 'OutcomeBecameUnknown' }]);
  expect(after(start(1, { claim: 'theirs' }))).toMatchObject({ code: 'overtaken' });
  expect(after()).toMatchObject({ code: 'overtaken' });
});
