import { describe, expect, test } from 'vitest';
import { decide } from '../operation/decide.ts';
import { evolveOperation } from '../operation/evolve.ts';
import { answerAsRead } from './answer.ts';
import { nextMove } from './next-move.ts';

const APPROVED = {
  id: 'p',
  status: 'approved',
  facts: { effect: 'irreversible', digest: 'd', targetKeys: ['t'] },
  votes: [],
  proposedAtMs: 0,
  expiresAtMs: 900_000,
};
const REVIEW = { observed: { doc: { text: 'old' } }, request: { method: 'PUT', body: { text: 'new' } } };

function after(proposal, command) {
  const decision = decide([proposal], { proposalId: 'p', ...command });
  if (!decision.ok) return decision.reason.code;
  return decision.value.reduce(
    (state, event) => evolveOperation(state, { ...event, timeMs: 0 }),
    [proposal],
  )[0];
}

const started = (proposal = APPROVED, more = {}) =>
  after(proposal, {
    type: 'StartExecution',
    attempt: proposal.execution?.attempt ?? 0,
    isResend: proposal.status !== 'approved',
    claim: 'mine',
    leaseUntilMs: 13_000,
    repeatableUntilMs: 0,
    nowMs: 0,
    ...more,
  });

/** Plays the executor against a world that always gives the same evidence, and returns what is then recorded. */
function play(proposal, news, { search = { shows: 'nothing' }, state, unmet, ...write } = {}) {
  for (let moves = 0; moves < 10; moves++) {
    const move = nextMove({ proposal, review: REVIEW, timeoutMs: 10_000, nowMs: 1000, ...write }, news);
    if (move.type === 'rest') return proposal;
    if (move.type === 'resend') return 'resend';
    if (move.type === 'record') return after(proposal, move.command);
    news =
      move.type === 'search'
        ? {
            type: 'searched',
            openOutcome: move.openOutcome,
            search,
            state: move.readsState ? state : undefined,
          }
        : { type: 'read_back', effect: move.effect, unmet, mayLag: news.type !== 'read_back' };
  }
  throw new Error('The machine does not come to rest.');
}

const answered = (answer) => ({
  type: 'answered',
  answer: { message: 'Said.', ...answer },
  kept: { result: answer.result },
});
const standing = (proposal) =>
  typeof proposal === 'string' ? proposal : `${proposal.status} ${proposal.code ?? ''}`.trim();
const FOUND = { search: { shows: 'found', result: 1, effect: { result: 1 } } };
const WOKEN = { type: 'woken' };
const stateOf = (doc, more?) => ({ state: { observed: { doc }, hasNewTag: false, ...more } });
const idempotent = () => started(APPROVED, { repeatableUntilMs: 1e9 });
const RATE_LIMIT = { outcome: 'deferred', code: 'rate_limited', retryAfterMs: 5000 };

test.each([
  [{ outcome: 'done' }, 'executed'],
  [{ outcome: 'accepted' }, 'unknown accepted'],
  [{ outcome: 'unknown' }, 'unknown no_answer'],
  [{ outcome: 'failed', code: 'not_found' }, 'failed not_found'],
  [{ outcome: 'stale' }, 'stale stale'],
  [RATE_LIMIT, 'approved rate_limited'],
])('the first answer %j leaves a write %s', (answer, expected) => {
  expect(standing(play(started(), answered(answer)))).toBe(expected);
});

test.each([
  answered({ outcome: 'failed', code: 'not_found' }),
  answered({ outcome: 'stale' }),
  answered(RATE_LIMIT),
  { type: 'held_back', ending: { status: 'stopped', code: 'stopped' } },
  { type: 'not_sent', obstacle: { status: 'failed', code: 'store_unavailable' } },
])('nothing that befalls a resend proves that the first attempt had no effect: %j', (news) => {
  expect(play(started(started()), news)).toMatchObject({ status: 'unknown' });
});

describe('a write that is put off', () => {
  const deferred = () => play(started(APPROVED, { precondition: 'v1' }), answered(RATE_LIMIT));

  test('waits as long as the target asks, and its next attempt is a first one with a precondition of its own', () => {
    expect(deferred().deferral).toEqual({ count: 1, retryAtMs: 6000 });
    const second = started(deferred(), { precondition: 'v2' });
    expect(second.execution).toMatchObject({ attempt: 2, precondition: 'v2' });
    expect(standing(play(second, answered({ outcome: 'failed', code: 'not_found' })))).toBe(
      'failed not_found',
    );
  });

  test('ends at once, and says when to try, if its approval would run out first', () => {
    expect(play(started(), answered({ ...RATE_LIMIT, retryAfterMs: 3_600_000 }))).toMatchObject({
      status: 'failed',
      explanation: { message: expect.stringContaining('Try again in 3600 s') },
    });
  });

  test('adds a bounded number of events, however long its approval lives', () => {
    let [proposal, nowMs] = [{ ...APPROVED, expiresAtMs: 30 * 86_400_000 }, 0];
    while (proposal.status === 'approved') {
      proposal = play(started(proposal), answered({ outcome: 'deferred', code: 'target_unreachable' }), {
        nowMs,
      });
      nowMs = proposal.deferral.retryAtMs;
    }
    expect(proposal.status).toBe('failed');
    expect(proposal.deferral.count).toBeLessThan(70);
  });

  test('cannot be started by an executor that had decided on a resend before', () => {
    expect(started(deferred(), { isResend: true })).toBe('overtaken');
  });

  test("gives back a start that the store did not acknowledge, but never another executor's", () => {
    const disown = (proposal, claim) =>
      standing(
        after(proposal, {
          type: 'DeferExecution',
          attempt: 0,
          claim,
          cause: { code: 'outage' },
          retryAtMs: 1,
        }),
      );
    expect([disown(APPROVED, 'mine'), disown(started(), 'mine'), disown(started(), 'theirs')]).toEqual([
      'approved outage',
      'approved outage',
      'overtaken',
    ]);
  });
});

describe('a write that the target has accepted', () => {
  const accepted = () => play(idempotent(), answered({ outcome: 'accepted', result: { job: 7 } }));

  test('is never sent again, even to a target that ignores repeats', () => {
    expect(play(idempotent(), answered({ outcome: 'unknown' }))).toBe('resend');
    expect(play(accepted(), WOKEN)).toMatchObject({ status: 'unknown', explanation: { result: { job: 7 } } });
    expect(started(accepted())).toBe('overtaken');
  });

  test('is settled by reconcile, by the read-back, or by the time that the target may take', () => {
    const missing = (askedAtMs) => ({ search: { shows: 'missing', askedAtMs }, settlesWithinMs: 5000 });
    const worlds = [FOUND, stateOf({}, { isAsIntended: true }), missing(27_999), missing(28_000)];
    expect(worlds.map((world) => standing(play(accepted(), WOKEN, world)))).toEqual([
      'executed',
      'executed',
      'unknown accepted',
      'failed never_arrived',
    ]);
  });

  test('is known as such even if that answer came after the time-out', () => {
    const timedOut = play(idempotent(), { type: 'timed_out' });
    expect(standing(play(timedOut, answered({ outcome: 'accepted' })))).toBe('unknown accepted');
  });
});

test('a write that fails its verify is neither done nor ruled out until the state agrees', () => {
  const unverified = play(idempotent(), answered({ outcome: 'done', result: 1 }), { unmet: 'after.ok' });
  expect(standing(unverified)).toBe('unknown verify_failed');
  const later = { search: { shows: 'never' }, unmet: 'after.ok' };
  expect(standing(play(unverified, WOKEN, later))).toBe('unknown verify_failed');
  expect(after(unverified, { type: 'EndWithoutEffect', attempt: 1, ending: { status: 'failed' } })).toBe(
    'overtaken',
  );
  expect(play(unverified, WOKEN)).toMatchObject({ status: 'executed', explanation: { result: 1 } });
});

test('a late success that fails its verify asks for a stop, and is still not done', () => {
  const ruledOut = { ...started(), status: 'failed', code: 'resolved' };
  expect(play(ruledOut, answered({ outcome: 'done' }), { unmet: 'after.ok' })).toBe('late_effect');
  const underStop = (failsVerify) =>
    standing(after(ruledOut, { type: 'RecordEffect', explanation: {}, stopIsSet: true, failsVerify }));
  expect([underStop(true), underStop(false)]).toEqual(['failed resolved', 'executed late_effect']);
});

describe("a refusal that a proxy's repeat may have caused", () => {
  const STALE = { outcome: 'stale', mayFollowEffect: true };
  const GONE = { outcome: 'failed', code: 'not_found', mayFollowEffect: true };
  const REFUSED = { outcome: 'failed', code: 'target_refused', mayFollowEffect: true };
  const deleting = { review: { ...REVIEW, request: { method: 'DELETE' } } };
  const DOUBTED = 'unknown doubtful_refusal';

  test.each([
    ['the state cannot be read', STALE, {}, DOUBTED],
    ['the state holds what was sent', STALE, stateOf({ text: 'new' }), DOUBTED],
    ['the state holds it in another form', STALE, stateOf({ text: ' New ' }), DOUBTED],
    ['the read lags behind the refusal', STALE, stateOf({ text: 'old' }), DOUBTED],
    ["the state holds someone else's value", STALE, stateOf({ text: 'theirs' }), 'stale stale'],
    [
      'a field that is not bound has moved',
      STALE,
      stateOf({ text: 'old' }, { hasNewTag: true }),
      'stale stale',
    ],
    ['reconcile finds the write', STALE, FOUND, 'executed'],
    ['verify holds', GONE, stateOf(null, { isAsIntended: true }), 'executed'],
    ['the record has gone', GONE, { ...deleting, ...stateOf(null) }, DOUBTED],
    ['the record is still shown', GONE, { ...deleting, ...stateOf({ text: 'old' }) }, DOUBTED],
    [
      'it was never there',
      GONE,
      { review: { ...deleting.review, observed: { doc: null } }, ...stateOf(null) },
      'failed not_found',
    ],
    [
      'nothing has moved yet, on a target that is declared to lag',
      REFUSED,
      { ...stateOf({ text: 'old' }), settlesWithinMs: 60_000 },
      DOUBTED,
    ],
    ['nothing has moved', REFUSED, stateOf({ text: 'old' }), 'failed target_refused'],
    [
      'it is an undo, and nothing has moved',
      REFUSED,
      { review: { ...REVIEW, undoes: 'w' }, ...stateOf({ text: 'old' }) },
      'failed target_refused',
    ],
    [
      'it is an undo of a write that the state never showed',
      REFUSED,
      { review: { ...REVIEW, undoes: 'w', observed: { doc: { text: 'new' } } }, ...stateOf({ text: 'new' }) },
      DOUBTED,
    ],
    [
      'it asks for a pause, and nothing has moved',
      { ...RATE_LIMIT, mayFollowEffect: true },
      stateOf({ text: 'old' }),
      'approved rate_limited',
    ],
  ])('when %s', (_, answer, world, expected) => {
    expect(standing(play(started(), answered(answer), world))).toBe(expected);
  });

  test('is sent again after the pause, if it was a rate limit', () => {
    const doubted = play(started(), answered({ ...RATE_LIMIT, mayFollowEffect: true }));
    expect([5999, 6000].map((nowMs) => standing(play(doubted, WOKEN, { nowMs })))).toEqual([
      'unknown rate_limited',
      'resend',
    ]);
  });

  test('stands where `failed_when` says so', () => {
    expect(standing(play(started(), answered(answerAsRead(GONE, { says: 'failed' }))))).toBe(
      'failed not_found',
    );
  });

  test('is doubted too where it comes inside a 200, which only `failed_when` reads as a refusal', () => {
    const http = { status: 200, headers: {} };
    const declined = (request, reply = { http }) =>
      answered(
        answerAsRead({ outcome: 'done', result: { declined: true }, ...reply }, { says: 'failed' }, request),
      );
    const [ours, unmoved] = [stateOf({ text: 'new' }), stateOf({ text: 'old' })];
    expect(standing(play(started(), declined(REVIEW.request), ours))).toBe(DOUBTED);
    expect(standing(play(started(), declined(REVIEW.request), unmoved))).toBe('failed target_refused');
    // No proxy repeats a POST with a body, or a request that is not HTTP.
    expect(standing(play(started(), declined({ method: 'POST', body: {} })))).toBe('failed target_refused');
    expect(standing(play(started(), declined({ tool: 'pay' }, {})))).toBe('failed target_refused');
  });
});

test.each([
  ['done', 'not_done', 'accepted'],
  ['done', 'unreadable', 'accepted'],
  ['done', 'failed', 'failed'],
  ['unknown', 'done', 'done'],
  ['unknown', 'not_done', 'unknown'],
  ['accepted', 'done', 'done'],
  ['failed', 'unreadable', 'failed'],
])('an answer that looks %s, and that the conditions find %s, is %s', (outcome, says, expected) => {
  expect(answerAsRead({ outcome }, { says }).outcome).toBe(expected);
});
