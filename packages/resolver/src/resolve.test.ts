import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { loadConfiguration } from '@countersign/config';
import { findDrift, Names } from '@countersign/core';
import { describe, expect, onTestFinished, test } from 'vitest';
import { folderWith } from '../../connectors/src/connection.fixture.ts';
import { checkCall, Connections, isSameDestination, look, observeAgain, resolve } from './index.ts';

const NAMES = new Names('log', 'a secret for names', false);
const agent = { name: 'bot', owner: null, onBehalfOf: null };

/** A target that answers `shop.reply`, which is a body, a status and headers. */
async function shopWith(...reply) {
  const shop = { reply, received: [] };
  const server = createServer(({ url, headers }, response) => {
    shop.received.push({ url, headers });
    const [body, status = 200, more] = shop.reply;
    response.writeHead(status, { 'content-type': 'application/json', ...more }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return Object.assign(shop, { url: `http://127.0.0.1:${server.address().port}` });
}

async function load(connections, more = {}, environment = {}, folder = folderWith()) {
  const act = {
    effect: 'irreversible',
    connection: 'shop',
    args: { type: 'object', properties: { from: { type: 'string' }, to: { type: 'string' } } },
    target: 'order/1',
    apply: { post: '/orders/1' },
    recovery: { owner: 'ann', instructions: 'Put it back.' },
    ...more,
  };
  const file = join(folder, 'countersign.yaml');
  const people = { ann: { roles: ['approver', 'operator'] } };
  writeFileSync(file, JSON.stringify({ version: 1, people, connections, actions: { act } }));
  const configuration = await loadConfiguration(file);
  const opened = new Connections(configuration, environment, ['read', 'write'], NAMES);
  onTestFinished(() => opened.close());
  const action = configuration.actions.get('act');
  const callWith = (args = {}) =>
    checkCall(
      configuration,
      { agent, context: {}, actions: ['act'], scope: [['**']] },
      { action: 'act', args },
    );
  const reconciling = { where: 'reconcile', use: 'reconcile', observations: {}, action, more: { key: 'k' } };
  return {
    action,
    connections: opened,
    callWith,
    resolve: (args?, shown?) => resolve(opened, callWith(args), 'k', shown),
    reconcile: (more?) =>
      look(opened, { ...reconciling, ...more, situation: callWith(), step: action.reconcile }),
    leadsAsIn: (review) => isSameDestination(opened, review, action),
    async send({ request }) {
      const send = { writes: true, key: 'k', signal: AbortSignal.timeout(30_000) };
      return (await opened.connectorOf('shop')).apply(request, send);
    },
  };
}

const at = (url, more?) => ({ shop: { type: 'http', url, ...more } });
const observing = (shop, step, more?) =>
  load(at(shop.url), { observe: { order: { get: '/o', ...step } }, ...more });

describe('an observation', () => {
  const REFUSAL = { ok: false, error: 'no_such_order' };

  test.each([
    [{}, [{}, 410], null],
    [{ absent_when: "result.error == 'no_such_order'", failed_when: '!result.ok' }, [REFUSAL], null],
    [{ absent_when: 'status == 403' }, [{}, 403], null],
    [{ absent_when: "headers['x-deleted'] == 'yes'" }, [{ n: 1 }, 200, { 'x-deleted': 'yes' }], null],
    [{ done_when: 'has(result.success)' }, [{ success: false }], { success: false }],
    [{ done_when: 'status == 409' }, [{ state: 'locked' }, 409], { state: 'locked' }],
    [{ one_page: true }, [{ data: [1], has_more: true }], { data: [1], has_more: true }],
    [{ bind: ['id'] }, [{ id: 1, refunds: { data: [1], has_more: true } }], { id: 1 }],
  ])('with %j reads %j as %j', async (step, reply, order) => {
    const { resolution, denial } = await (await observing(await shopWith(...reply), step)).resolve();
    expect([denial, resolution.observed]).toEqual([undefined, { order }]);
  });

  test.each([
    [{}, [REFUSAL], undefined],
    [{}, [{ n: 1 }, 202], undefined],
    [{}, [{}, 403, { 'retry-after': '3' }], undefined],
    [{ absent_when: '!has(result.id)' }, [{}, 502], undefined],
    [{ absent_when: 'result.deleted' }, [REFUSAL], undefined],
    [{ failed_when: 'has(result.fault)' }, [{ fault: 1 }], undefined],
    [{ done_when: "result.state == 'ready'" }, [{ state: 'warming' }], undefined],
    [{}, [{}, 400], true],
    [{}, [null], true],
    [{ failed_when: 'status == 404' }, [{}, 404], true],
    [{ done_when: 'result.missing' }, [{ n: 1 }], true],
    [{}, [{ data: [1], has_more: true }], true],
    [{ bind: ['refunds.data.id'] }, [{ id: 1, refunds: { data: [{ id: 2 }], has_more: true } }], true],
  ])('with %j fails on %j, and is lasting: %s', async (step, reply, isLasting) => {
    const resolved = await (await observing(await shopWith(...reply), step)).resolve();
    expect([resolved.denial?.code, resolved.isLasting]).toEqual(['observation_failed', isLasting]);
  });

  const expectsNote = { summary: "{{ has(observed.order.note) ? 'Replace' : 'Add' }} a note" };

  test.each([
    [['paidd'], {}, true],
    [['state', 'totals.paid'], {}, true],
    [['lines.prize'], {}, true],
    [['state', 'lines.discount'], {}, false],
    [['refunds.amount', 'coupon.code'], {}, false],
    [['note?'], {}, false],
    [['note'], expectsNote, false],
  ])('that binds %j (%j) notices a change elsewhere: %s', async (bind, more, notices) => {
    const order = {
      state: 'open',
      paid: 1,
      lines: [{ price: 1 }, { discount: 1 }],
      refunds: [],
      coupon: null,
    };
    const shop = await shopWith(order);
    const gate = await observing(shop, { bind }, more);
    const { resolution: shown } = await gate.resolve();
    const driftNow = async () => findDrift(shown, (await gate.resolve({}, shown)).resolution);
    expect(await driftNow()).toEqual([]);
    shop.reply = [{ ...order, paid: 2 }];
    expect((await driftNow()).length > 0).toBe(notices);
  });

  test('is read again without the whole reply for a proposal that did not bind it', async () => {
    const gate = await observing(await shopWith({ state: 'open' }), { bind: ['note'] });
    const again = (observed) => observeAgain(gate.connections, gate.action, { ...gate.callWith(), observed });
    const { observed } = (await gate.resolve()).resolution;
    expect(Object.keys(observed)).toEqual(['order', 'order (whole reply)']);
    expect([await again(observed), await again({ order: {} })]).toEqual([observed, { order: {} }]);
  });

  test('binds an optional field as absent', async () => {
    const shop = await shopWith({ state: 'open' });
    const gate = await observing(shop, { bind: ['note?'] });
    const { resolution: shown } = await gate.resolve();
    shop.reply = [{ state: 'open', note: 'new' }];
    expect(findDrift(shown, (await gate.resolve()).resolution)).toEqual([
      { path: 'observed.order.note', after: 'new' },
    ]);
  });
});

describe('reconcile', () => {
  const ask = async (step, reply) =>
    (await load(at((await shopWith(...reply)).url), { reconcile: { get: '/r', ...step } })).reconcile().then(
      ({ value }) => (value === null ? 'nothing' : 'found'),
      () => 'unclear',
    );

  test.each([
    [{}, [[]], 'nothing'],
    [{}, [{}, 404], 'nothing'],
    [{}, [{ object: 'list', url: '/v1/refunds', data: [], has_more: false }], 'nothing'],
    [{}, [{ total_count: 0, incomplete_results: false, items: [] }], 'nothing'],
    [{}, [{ data: { refunds: { nodes: [], pageInfo: { hasNextPage: false } } } }], 'nothing'],
    [{}, [{ data: { refund: null } }], 'nothing'],
    [{}, [{ count: 0 }], 'nothing'],
    [{}, [{ id: 're_1', tags: [] }], 'found'],
    [{}, [{ data: { id: 're_1', tags: [] } }], 'found'],
    [{}, [{ data: [{ id: 1 }], has_more: true }], 'found'],
    [{}, [[{ amount: 5 }]], 'found'],
    [{}, [{ jsonrpc: '2.0', id: 1, result: null }], 'nothing'],
    [{}, [[[]]], 'nothing'],
    [{}, [[null]], 'nothing'],
    [{}, [{ amount: 5, note: null }], 'unclear'],
    [{}, [{ took: 3, timed_out: false, hits: { total: { value: 0 }, hits: [] } }], 'unclear'],
    [{}, [{ resultSizeEstimate: 0 }], 'unclear'],
    [{}, [{ _index: 'a', _id: '1', found: false }], 'unclear'],
    [{}, [{ code: 404, msg: 'no such order' }], 'unclear'],
    [{}, [{ jsonrpc: '2.0', id: 1, error: { code: -32000 } }], 'unclear'],
    [{}, [{ id: 7, state: 'failed' }], 'unclear'],
    [{}, [[{ id: 7, status: 'IN_PROGRESS' }]], 'unclear'],
    [{}, [undefined, 204], 'found'],
    [{}, [{ customer: 'c1', refunds: [] }], 'unclear'],
    [{}, [{ data: [], has_more: true }], 'unclear'],
    [{}, [{ exists: false }], 'unclear'],
    [{}, [{}], 'unclear'],
    [{}, [{ status: 'not_found', error: 'No such refund.' }], 'unclear'],
    [{}, [{ ok: false }], 'unclear'],
    [{}, [[], 503], 'unclear'],
    [{ get: '/r/{{ key }}' }, [{ amount: 0, currency: 'eur' }], 'found'],
    [{ get: '/r?key={{ key }}' }, [{ amount: 5 }], 'unclear'],
    [{ get: '/r/{{ key }}' }, [{ refunded: false }], 'unclear'],
    [{ get: '/r/{{ key }}' }, [{ detail: 'Not found.' }], 'unclear'],
    [{ get: '/r/{{ key }}' }, [{ took: 3, matches: 0 }], 'unclear'],
    [{ get: '/r/{{ key }}' }, [{ customer: 'c1', refunds: [] }], 'unclear'],
    [{ get: '/r/{{ key }}' }, [{ amount: 5, state: 'queued' }], 'unclear'],
    [{ found_when: "result.state == 'done'" }, [{ id: 1, state: 'done' }], 'found'],
    [{ found_when: "result.state == 'done'" }, [{ id: 1, state: 'dropped' }], 'nothing'],
    [{ found_when: "result.state == 'done'" }, [{}, 404], 'nothing'],
    [{ found_when: "result.state == 'done'" }, [{ id: 1 }], 'unclear'],
    [{ found_when: 'has(result.id)' }, [{ errors: ['Too many requests.'] }], 'unclear'],
    [{ found_when: 'result.data.exists(r, r == key)' }, [{ data: ['j'], has_more: true }], 'unclear'],
    [{ found_when: 'status == 404' }, [{}, 404], 'found'],
    [{ found_when: 'status == 404' }, [{}, 500], 'unclear'],
  ])('with %j takes %j for %s', async (step, reply, expected) => {
    expect(await ask(step, reply)).toBe(expected);
  });
});

describe('a value from the environment', () => {
  const HOOK = 'T0a1B2c3D4e5F6g7H8';
  const observe = { order: { get: '/o' } };
  const keyed = at('${SHOP}/v1', { headers: { 'x-api-key': '${KEY}' } });

  test('is sent and bound, but is not shown even where the target echoes it', async () => {
    const shop = await shopWith({ seen: `/in/${HOOK} with open-sesame` });
    const environment = { SHOP: `${shop.url}/in/${HOOK}`, KEY: 'open-sesame' };
    const apply = { post: '/orders', headers: { 'x-note': '{{ args.to }}' } };
    const gate = await load(keyed, { observe, apply }, environment);
    const { resolution, prepared } = await gate.resolve({ to: '${KEY}' });
    expect(resolution.request.url).toBe(`${shop.url}/\${SHOP}/v1/orders`);
    expect(JSON.stringify(resolution)).not.toMatch(new RegExp(`${HOOK}|sesame`));
    await gate.send(prepared);
    expect(shop.received.at(-1)).toMatchObject({
      url: `/in/${HOOK}/v1/orders`,
      headers: { 'x-api-key': 'open-sesame', 'x-note': '${KEY}' },
    });
    const moved = await load(keyed, { observe, apply }, { ...environment, SHOP: `${shop.url}/to/${HOOK}` });
    const drift = findDrift(resolution, (await moved.resolve({ to: '${KEY}' }, resolution)).resolution);
    expect(drift.map(({ path }) => path)).toEqual(['boundSettings.shop']);
  });

  test.each([
    ['${A}', 'http://127.0.0.1:9/', 'http://127.0.0.1:9', false],
    ['${A}/v1/', 'http://127.0.0.1:9', 'http://127.0.0.1:9/v1', false],
    ['http://${A}:9/v1', '127.0.0.1', 'http://127.0.0.1:9/v1', false],
    ['http://127.0.0.1:9/bot${A}/v1', '12:ab', 'http://127.0.0.1:9/bot${A}/v1', true],
    ['http://${A}/v1', '127.0.0.1:9/key', 'http://127.0.0.1:9/${A}/v1', true],
    ['${A}/v1', 'http://127.0.0.1:9/v1', 'http://127.0.0.1:9/${A}/v1', true],
  ])('in %s as %s is shown as %s', async (url, value, base, isBound) => {
    const { resolution } = await (await load(at(url), {}, { A: value })).resolve();
    expect([resolution.request.url, 'boundSettings' in resolution]).toEqual([`${base}/orders/1`, isBound]);
  });

  test('that the first release recorded lets its proposal run, but only while it is the same', async () => {
    const shop = await shopWith({ n: 1 });
    const environment = { SHOP: `${shop.url}/api`, KEY: 'open-sesame' };
    const gate = await load(keyed, { observe }, environment);
    const { boundSettings, ...current } = (await gate.resolve()).resolution;
    const headers = { 'x-api-key': 'open-sesame' };
    const recorded = {
      ...current,
      request: { method: 'POST', url: `${shop.url}/api/v1/orders/1`, headers },
      observedFrom: { order: [{ method: 'GET', url: `${shop.url}/api/v1/o`, headers }] },
    };
    expect((await gate.resolve({}, recorded)).resolution).toEqual(recorded);
    expect([gate.leadsAsIn(recorded), (await gate.send(recorded)).outcome]).toEqual([true, 'done']);

    const rotated = await load(keyed, { observe }, { ...environment, KEY: 'another-key' });
    const drift = findDrift(recorded, (await rotated.resolve({}, recorded)).resolution);
    expect(drift).toContainEqual({
      path: 'request.headers.x-api-key',
      before: 'open-sesame',
      after: '${KEY}',
    });
    expect(rotated.leadsAsIn(recorded)).toBe(false);
  });
});

test.each([
  ['', {}, 'unclear'],
  ['re_1', {}, 'found'],
  ['', { absent_exit_codes: [1] }, 'found'],
  ['[]', { output: 'json' }, 'nothing'],
])('a program that prints %j for reconcile, under %j, shows %s', async (text, step, expected) => {
  const steps = { apply: { args: ['x'] }, reconcile: { args: ['%s', text], ...step } };
  const { reconcile } = await load({ shop: { type: 'command', program: 'printf' } }, steps);
  const shown = await reconcile().then(
    ({ value }) => (value === null ? 'nothing' : 'found'),
    () => 'unclear',
  );
  expect(shown).toBe(expected);
});

test('a write that is refused in JSON is not done, whatever type the reply claims', async () => {
  const shop = await shopWith({ ok: false }, 200, { 'content-type': 'text/plain' });
  const gate = await load(at(shop.url));
  expect(await gate.send((await gate.resolve()).prepared)).toMatchObject({ outcome: 'unknown' });
});

test('a bare list whose header names a next page is not taken for the whole', async () => {
  const denialUnder = async (next) => {
    const shop = await shopWith([{ name: 'a' }], 200, { 'x-next-page': next });
    const gate = await load(at(shop.url), { observe: { files: { get: '/f', bind: ['name'] } } });
    return (await gate.resolve()).denial?.code;
  };
  expect([await denialUnder('2'), await denialUnder('')]).toEqual(['observation_failed', undefined]);
});

test('a job that the target has accepted is not missing while it runs, but only once it has gone or failed', async () => {
  const shop = await shopWith();
  const reconcile = {
    get: '/r',
    found_when: "result.state == 'finished'",
    absent_when: "result.state == 'failed'",
  };
  const gate = await load(at(shop.url), { reconcile });
  const shown = [];
  for (const reply of [[{ id: 1, state: 'running' }], [{ id: 1, state: 'failed' }], [{}, 404]]) {
    shop.reply = reply;
    shown.push(
      await gate.reconcile({ isAccepted: true }).then(
        ({ value }) => value,
        () => 'unclear',
      ),
    );
  }
  expect(shown).toEqual(['unclear', null, null]);
});

describe('the destination of a write', () => {
  // Resolving these sends nothing, so neither address is ever reached.
  const [HERE, THERE] = ['http://127.0.0.1:9', 'http://127.0.0.1:19'];
  const reconcile = { get: '/r' };
  const two = (url) => ({ ...at(HERE), ledger: { type: 'http', url } });
  const onLedger = { reconcile: { ...reconcile, connection: 'ledger' } };
  const checks = [{ require: 'true', else: 'never' }];
  const account = (value) => at(HERE, { headers: { 'x-account': value } });

  test.each([
    [
      'a new check and a longer time-out',
      [at(HERE)],
      [at(HERE, { timeout: '1m' }), { checks, reconcile }],
      true,
    ],
    ['a new check, with a ledger', [two(THERE), onLedger], [two(THERE), { checks, ...onLedger }], true],
    ['another host in the file', [at(HERE)], [at(THERE)], false],
    ['a shorter base path', [at(`${HERE}/api/v1`)], [at(`${HERE}/api`)], false],
    ['another account in a header', [account('a')], [account('b')], false],
    [
      'another account from outside',
      [account('${A}'), {}, { A: 'a' }],
      [account('${A}'), {}, { A: 'b' }],
      false,
    ],
    ['another host from outside', [at('${A}'), {}, { A: HERE }], [at('${A}'), {}, { A: THERE }], false],
    ['a variable that is gone', [at('${A}'), {}, { A: HERE }], [at('${A}')], false],
    ['another ledger in the file', [two(HERE), onLedger], [two(THERE), onLedger], false],
    [
      'another ledger from outside',
      [two('${A}'), onLedger, { A: HERE }],
      [two('${A}'), onLedger, { A: THERE }],
      false,
    ],
    ['a ledger that was not there', [two(THERE), { reconcile }], [two(THERE), onLedger], false],
  ])('after %s', async (_edit, before, after, isSame) => {
    const first = await load(...before);
    const { resolution } = await first.resolve();
    expect([first.leadsAsIn(resolution), (await load(...after)).leadsAsIn(resolution)]).toEqual([
      true,
      isSame,
    ]);
  });

  test('is not that of a recorded action once its connection has other settings', async () => {
    const [folder, writing] = [folderWith({ 'a/x': '', 'b/x': '' }), { apply: { write: 'x', content: '' } }];
    const under = (root, more?) =>
      load({ shop: { type: 'files', root } }, { ...writing, ...more }, {}, folder);
    const first = await under('./a');
    const { resolution } = await first.resolve();
    const later = [await under('./a', { checks }), await under('./b')];
    expect(later.map(({ connections }) => isSameDestination(connections, resolution, first.action))).toEqual([
      true,
      false,
    ]);
  });

  test('may have its reconcile moved while the proposal waits', async () => {
    const { resolution: shown } = await (await load(two(HERE), onLedger)).resolve();
    const { resolution } = await (await load(two(THERE), onLedger)).resolve({}, shown);
    expect(findDrift(shown, resolution)).toEqual([]);
  });
});

describe('a secret in the observed state', () => {
  const SECRET = 'zq-7741-xw';
  const TEXT = `rate: 5\ntoken: ${SECRET}\n`;

  async function editing() {
    const folder = folderWith({ 'ws/a.txt': TEXT });
    const connections = {
      shop: { type: 'files', root: './ws' },
      other: { type: 'http', url: 'http://127.0.0.1:9', read: { headers: { authorization: '${TOKEN}' } } },
    };
    const content = '{{ observed.file.content.split(args.from).join(args.to) }}';
    const action = {
      observe: { file: { read: 'a.txt' } },
      diff: { before: '{{ observed.file.content }}', after: content },
      apply: { write: 'a.txt', content },
    };
    const gate = await load(connections, action, { TOKEN: SECRET }, folder);
    return { ...gate, written: () => readFileSync(join(folder, 'ws/a.txt'), 'utf8') };
  }

  test('is written back as it was, and shown nowhere', async () => {
    const gate = await editing();
    const { resolution, prepared } = await gate.resolve({ from: 'rate: 5', to: 'rate: 7' });
    expect(JSON.stringify(resolution)).not.toContain(SECRET);
    expect([prepared.observed.file.content, resolution.boundContent.length]).toEqual([TEXT, 1]);
    expect(await gate.send(prepared)).toMatchObject({ outcome: 'done' });
    expect(gate.written()).toBe(`rate: 7\ntoken: ${SECRET}\n`);
  });

  test('cannot be probed or changed by an argument', async () => {
    const gate = await editing();
    const sentFor = async (from) => (await gate.resolve({ from, to: 'x' })).prepared.request.content;
    expect([await sentFor('zq-7'), await sentFor('zq-8')]).toEqual([TEXT, TEXT]);
    expect((await gate.resolve({ from: 'redacted', to: 'x' })).denial.code).toBe('invalid_arguments');
  });
});

test.each([
  { body: { note: ['{{ args.to }}'] } },
  { headers: { 'content-type': 'text/plain' }, body: '{{ args.to }}' },
])('half of a surrogate pair is refused in %j', async (step) => {
  const gate = await load(at('http://127.0.0.1:9'), { apply: { post: '/o', ...step } });
  const call = { ...gate.callWith(), args: { to: 'pay \ud83d' } };
  expect((await resolve(gate.connections, call, 'k')).denial.code).toBe('invalid_arguments');
  expect((await gate.resolve({ to: 'pay 🙂' })).denial).toBeUndefined();
});

test('a time-out that no timer can hold does not load', async () => {
  await expect(load(at('http://127.0.0.1:9', { timeout: '600h' }))).rejects.toThrow(/timeout.*at most 7d/s);
  await expect(load(at('http://127.0.0.1:9', { timeout: 'soon' }))).rejects.toThrow(/must be a duration/);
});
