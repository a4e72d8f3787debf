import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadConfiguration, momentReadingOf, readsEarlier } from '@countersign/config';
import { momentAfter, ok, plainWordsFor } from '@countersign/core';
import { afterAll, describe, expect, test } from 'vitest';
import { denialOfFailedCheck } from './checks.ts';
import { judge } from './judge.ts';
import { lifetimeMsUnder } from './waiting.ts';

const folder = mkdtempSync(join(tmpdir(), 'countersign-moments-'));
afterAll(() => rmSync(folder, { recursive: true }));

function load({ refund = {}, ...rest } = {}) {
  const write = {
    effect: 'irreversible',
    connection: 'shop',
    args: { type: 'object', properties: { id: { type: 'string' } } },
    target: 'order/{{ args.id }}',
    apply: { post: '/orders' },
    recovery: { instructions: 'Ring the shop.' },
  };
  const look = { effect: 'read', connection: 'shop', target: 'shop', apply: { get: '/' } };
  const document = {
    version: 1,
    people: { ann: { roles: ['approver', 'finance'] } },
    connections: { shop: { type: 'http', url: 'http://127.0.0.1:1' } },
    actions: { look, cancel: write, refund: { ...write, ...refund } },
    ...rest,
  };
  writeFileSync(join(folder, 'countersign.yaml'), JSON.stringify(document));
  return loadConfiguration(join(folder, 'countersign.yaml'));
}

const CALL = { agent: { name: 'bot' }, context: {}, args: { id: 'a' }, targets: ['order/a'], observed: {} };
const ONE_REFUND = "!earlier.exists(write, write.action == 'refund')";
const CANCELLED = "earlier.exists(write, write.action == 'cancel' && write.target == target)";

const did = (action, more = {}) => ({
  id: action,
  action,
  timeMs: 0,
  targets: ['order/a'],
  args: {},
  ...more,
});
const after = (...writes) => ({ ...CALL, moment: { nowMs: 5000, earlier: ok(writes) } });

async function checking(require, more = {}) {
  const { actions } = await load({ refund: { checks: [{ require, else: 'blocked' }], ...more } });
  return (situation) => denialOfFailedCheck(actions.get('refund'), situation)?.code;
}

describe('earlier', () => {
  test('a write in doubt neither opens "only after" nor leaves room under "at most one"', async () => {
    const [once, onlyAfter] = [await checking(ONE_REFUND), await checking(CANCELLED)];
    const doubt = { doubt: 'unknown' };
    expect([after(), after(did('refund')), after(did('refund', doubt))].map(once)).toEqual([
      undefined,
      'blocked',
      'earlier_unresolved',
    ]);
    expect([after(), after(did('cancel')), after(did('cancel', doubt))].map(onlyAfter)).toEqual([
      'blocked',
      undefined,
      'earlier_unresolved',
    ]);
  });

  test('doubts that do not matter deny nothing, up to four of them', async () => {
    const once = await checking(ONE_REFUND);
    const doubts = (count) => Array.from({ length: count }, () => did('cancel', { doubt: 'running' }));
    expect([once(after(...doubts(4))), once(after(...doubts(5)))]).toEqual([undefined, 'earlier_unresolved']);
  });

  test('whoever would be asked after either outcome is asked', async () => {
    const policy = [
      { name: 'all', then: 'allow' },
      { name: 'again', when: `!(${ONE_REFUND})`, then: 'ask', role: 'finance' },
    ];
    const configuration = await load({ policy });
    const verdict = judge(
      configuration,
      configuration.actions.get('refund'),
      after(did('refund', { doubt: 'unknown' })),
    );
    expect(verdict).toMatchObject({
      decision: 'ask',
      rules: ['again'],
      moment: { nowMs: 5000, earlier: [], inDoubt: ['refund'] },
    });
  });

  test('an undone write is left out, and counts again once its undo is undone', async () => {
    const onlyAfter = await checking(CANCELLED);
    const [undo, redo] = [did('undo', { undoes: 'cancel' }), did('redo', { undoes: 'undo' })];
    expect(onlyAfter(after(did('cancel'), undo))).toBe('blocked');
    expect(onlyAfter(after(did('cancel'), undo, redo))).toBeUndefined();
    expect(onlyAfter(after(did('cancel'), { ...undo, doubt: 'unknown' }))).toBe('earlier_unresolved');
  });

  test('an erased write still counts, and a check that needs what was erased denies', async () => {
    const erased = after(did('refund', { targets: undefined, args: undefined }));
    expect((await checking(ONE_REFUND))(erased)).toBe('blocked');
    expect((await checking('!earlier.exists(write, write.target == target)'))(erased)).toBe('policy_error');
  });

  test("another spelling of a target does not get past a check on that target's writes", async () => {
    const oncePerOrder = await checking('!earlier.exists(write, write.target == target)');
    expect(oncePerOrder(after(did('refund', { targets: ['order/A'] })))).toBe('blocked');
  });

  test('a step of a plan sees the steps before it', async () => {
    const moment = momentAfter(after().moment, [did('cancel')]);
    expect((await checking(CANCELLED))({ ...CALL, moment })).toBeUndefined();
  });

  test('a history that was not loaded denies, and is never taken for an empty one', async () => {
    const once = await checking(ONE_REFUND);
    expect([once({ ...CALL, moment: { nowMs: 0 } }), once(CALL)]).toEqual([
      'earlier_unknown',
      'policy_error',
    ]);
  });

  test('only the actions that a rule can reach it for have it loaded', async () => {
    const policy = [{ name: 'once', when: `action.name == 'refund' && again`, then: 'deny' }];
    const configuration = await load({ let: { again: `!(${ONE_REFUND})` }, policy });
    const readers = [...configuration.actions.values()].filter(
      (one) => momentReadingOf(configuration, one).earlier,
    );
    expect(readers.map(({ name }) => name)).toEqual(['refund']);
    expect(readsEarlier(await load({ let: { unused: ONE_REFUND } }))).toBe(false);
  });

  test.for([
    ["earlier.exists(write, write.action == 'refnud')", 'Did you mean "refund"?'],
    ["earlier.filter(write, write.action in ['cancel', 'look']).size() < 2", '"look" is a read'],
    ['earlier.all(write, write.tagret != target)', 'Did you mean "target"?'],
  ])('%s is refused at load', async ([require, message]) => {
    await expect(checking(require)).rejects.toThrow(message);
  });
});

test('a `let` named now or earlier keeps its meaning, in any place', async () => {
  const own = { let: { now: 'args.id', earlier: [{ name: 'x' }] }, summary: '{{ now }} {{ earlier }}' };
  const check = await checking("now == 'a' && earlier.all(item, item.name == 'x')", own);
  expect(check(after())).toBeUndefined();
  expect(
    readsEarlier(await load({ refund: { ...own, checks: [{ require: 'earlier != []', else: 'no' }] } })),
  ).toBe(false);
});

test('a deadline is that of the rules as they matched when the proposal was made', async () => {
  const policy = [{ name: 'nights', when: 'now.getHours() < 6', then: 'ask', expires: '12h' }];
  const proposal = {
    facts: { action: 'refund' },
    details: { review: { ...CALL, request: {} } },
    requirements: [],
  };
  const configuration = await load({ policy });
  const lifetimeOf = (hour) => lifetimeMsUnder(configuration, { ...proposal, judgedAtMs: hour * 3_600_000 });
  expect([lifetimeOf(2), lifetimeOf(9)]).toEqual([12 * 3_600_000, 15 * 60_000]);
});

test('people read the code of a check that has no message, and only the agent its expression', async () => {
  const { actions } = await load({
    refund: { checks: [{ require: "args.id == 'b'", else: 'wrong_order' }] },
  });
  const explanation = denialOfFailedCheck(actions.get('refund'), CALL);
  expect(explanation.message).toContain("args.id == 'b'");
  expect(plainWordsFor({ status: 'denied', code: 'wrong_order', explanation }).particulars).toBe(
    'The check says: wrong order.',
  );
});

describe('at load', () => {
  const order = { get: '/orders/{{ args.id }}', bind: ['price'], recheck: ['seats', 'cabins.free'] };
  const placesFor = (value) => ({
    summary: { refund: { summary: value } },
    diff: { refund: { diff: { before: value, after: null } } },
    apply: { refund: { apply: { post: '/orders', body: { value } } } },
    recovery: { refund: { recovery: { instructions: value } } },
    undo: { refund: { effect: 'reversible', undo: { action: 'refund', args: { id: value } } } },
    'a later observation': { refund: { observe: { order, next: { get: `/next/${value}` } } } },
    limit: { limits: [{ name: 'cap', actions: ['refund'], sum: value, max: 1, window: '1h' }] },
  });
  const loadWith = ({ refund, ...rest }, values = {}) =>
    load({ refund: { observe: { order }, let: values, ...refund }, ...rest });

  test.for(Object.keys(placesFor('')))(
    '%s may read neither the time nor a field that moves',
    async (place) => {
      const loading = (value, values?) => loadWith(placesFor(value)[place], values);
      await expect(loading('{{ now }}')).rejects.toThrow('only checks and rules can use it');
      await expect(loading('{{ count }}', { count: 'size(earlier)' })).rejects.toThrow(
        'only checks and rules',
      );
      await expect(loading('{{ observed.order.seats }}')).rejects.toThrow(
        '"observed.order.seats" is in `recheck`',
      );
      await loading('{{ observed.order.price }}');
    },
  );

  test.for(['target', 'key'])('nor may the %s', async (place) => {
    await expect(loadWith({ refund: { [place]: 'a/{{ now }}' } })).rejects.toThrow('only checks and rules');
    await expect(loadWith({ refund: { [place]: 'a/{{ observed.order.seats }}' } })).rejects.toThrow(
      'cannot be used here',
    );
  });

  test.for([
    ['observed.order', true],
    ['alias', true],
    ['alias.seats', true],
    ['observed.order.cabins.map(cabin, cabin.free)', true],
    ['observed.order.cabins[0].free', true],
    ['alias.price', false],
    ['observed.order != null', false],
    ['observed.order.cabins.map(cabin, cabin.name)', false],
  ])('%s reads a field that moves: %s', async ([source, isRefused]) => {
    const loading = loadWith(placesFor(`{{ ${source} }}`).summary, { alias: 'observed.order' });
    expect(await loading.then(() => '', String)).toMatch(isRefused ? /is in `recheck`/ : /^$/);
  });
});

test("a check's message is given the time and the task, though no condition reads them", async () => {
  const checks = [{ require: 'false', else: 'no', message: 'Not at {{ now }}, after {{ size(earlier) }}.' }];
  const configuration = await load({ refund: { checks } });
  expect(momentReadingOf(configuration, configuration.actions.get('refund'))).toEqual({
    now: true,
    earlier: true,
  });
});

test('a `sum` without braces, which would deny every write, is refused at load', async () => {
  const limits = [{ name: 'most', actions: ['refund'], sum: 'args.id', max: 1, window: '1h' }];
  await expect(load({ limits })).rejects.toThrow('must hold an expression in braces');
});

test.for([
  ["now > '2027-01-01'", "Write it as timestamp('2027-01-01T00:00:00Z')"],
  ["'2027-03-01T09:00:00Z' == now", "Write it as timestamp('2027-03-01T09:00:00Z')"],
  ["now in ['tomorrow']", 'is not a timestamp'],
  ['now > 1800000000', 'is not a timestamp'],
  ["now - duration('1h') < args.id", 'Write it as timestamp(args.id)'],
  ['now < deadline', 'Write it as timestamp(deadline)'],
  ["now > timestamp('2027-05-01')", "cannot be read. Write it as timestamp('2027-05-01T00:00:00Z')"],
  ["now - '1h' > timestamp(deadline)", "Write it as duration('1h')"],
  ["now - timestamp(deadline) > duration('1d')", "cannot be read. Write it as duration('24h')"],
  ["now - timestamp(deadline) > '7d'", "Write it as duration('168h')"],
  ['now - timestamp(deadline) > 3600', 'like this example'],
  ["now > '2028-06-15T10:00:00'", 'like this example'],
  ['now - args.id > timestamp(deadline)', 'duration(args.id). If it holds a time, write timestamp(args.id)'],
  ["now - timestamp(deadline) > '90m'", "Write it as duration('90m')"],
  ["now > duration('1h')", 'is a duration'],
  ["earlier.filter(w, w.action == 'refund').exists(w, w.time > '2027-01-01')", 'w.time is a timestamp'],
])('%s, which could never hold, is refused at load', async ([when, advice]) => {
  const values = { deadline: "timestamp('2027-01-01T00:00:00Z')" };
  await expect(load({ let: values, policy: [{ name: 'r', when, then: 'deny' }] })).rejects.toThrow(advice);
  await expect(checking(when, { let: values })).rejects.toThrow(advice);
});

test('times that can be compared load, and so does text under the name `now`', async () => {
  const fine = [
    "now - timestamp(args.id) > duration('1h') && now.getHours('UTC') > 8",
    "string(now) > '2027-01-01' && ['a'].exists(now, now > '2027')",
    "earlier.all(w, w.time + duration('1h') < now && w.args.time > '2027')",
    'cel.bind(end, timestamp(args.id), now < end) && [now].all(one, one <= now)',
  ];
  for (const require of fine) await checking(require);
  const shadowed = await checking("now > '2027-01-01'", { let: { now: "'2028-01-01'" } });
  expect(shadowed(after())).toBeUndefined();
});
