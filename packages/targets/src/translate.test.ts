import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findDrift } from '@countersign/core';
import { describe, expect, test } from 'vitest';
import { folderWith } from '@countersign/connectors/fixture';
import { at, load, shopWith } from './action.fixture.ts';
import { observeAgain } from './read-back.ts';
import { translateCall } from './translate.ts';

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
    const { translation, denial } = await (await observing(await shopWith(...reply), step)).translate();
    expect([denial, translation.observed]).toEqual([undefined, { order }]);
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
    const resolved = await (await observing(await shopWith(...reply), step)).translate();
    expect([resolved.denial?.code, resolved.isLasting || undefined]).toEqual([
      'observation_failed',
      isLasting,
    ]);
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
    const { translation: shown } = await gate.translate();
    const driftNow = async () => findDrift(shown, (await gate.translate({}, shown)).translation);
    expect(await driftNow()).toEqual([]);
    shop.reply = [{ ...order, paid: 2 }];
    expect((await driftNow()).length > 0).toBe(notices);
  });

  test('is read again without the whole reply for a proposal that did not bind it', async () => {
    const gate = await observing(await shopWith({ state: 'open' }), { bind: ['note'] });
    const again = (observed) => observeAgain(gate.connections, gate.action, { ...gate.callWith(), observed });
    const { observed } = (await gate.translate()).translation;
    expect(Object.keys(observed)).toEqual(['order', 'order (whole reply)']);
    expect([await again(observed), await again({ order: {} })]).toEqual([observed, { order: {} }]);
  });

  test('binds an optional field as absent', async () => {
    const shop = await shopWith({ state: 'open' });
    const gate = await observing(shop, { bind: ['note?'] });
    const { translation: shown } = await gate.translate();
    shop.reply = [{ state: 'open', note: 'new' }];
    expect(findDrift(shown, (await gate.translate()).translation)).toEqual([
      { path: 'observed.order.note', after: 'new' },
    ]);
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
    const { translation, prepared } = await gate.translate({ to: '${KEY}' });
    expect(translation.request.url).toBe(`${shop.url}/\${SHOP}/v1/orders`);
    expect(JSON.stringify(translation)).not.toMatch(new RegExp(`${HOOK}|sesame`));
    await gate.send(prepared);
    expect(shop.received.at(-1)).toMatchObject({
      url: `/in/${HOOK}/v1/orders`,
      headers: { 'x-api-key': 'open-sesame', 'x-note': '${KEY}' },
    });
    const moved = await load(keyed, { observe, apply }, { ...environment, SHOP: `${shop.url}/to/${HOOK}` });
    const drift = findDrift(translation, (await moved.translate({ to: '${KEY}' }, translation)).translation);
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
    const { translation } = await (await load(at(url), {}, { A: value })).translate();
    expect([translation.request.url, 'boundSettings' in translation]).toEqual([`${base}/orders/1`, isBound]);
  });

  test('that the first release recorded lets its proposal run, but only while it is the same', async () => {
    const shop = await shopWith({ n: 1 });
    const environment = { SHOP: `${shop.url}/api`, KEY: 'open-sesame' };
    const gate = await load(keyed, { observe }, environment);
    const { boundSettings, ...current } = (await gate.translate()).translation;
    const headers = { 'x-api-key': 'open-sesame' };
    const recorded = {
      ...current,
      request: { method: 'POST', url: `${shop.url}/api/v1/orders/1`, headers },
      observedFrom: { order: [{ method: 'GET', url: `${shop.url}/api/v1/o`, headers }] },
    };
    expect((await gate.translate({}, recorded)).translation).toEqual(recorded);
    expect([gate.leadsAsIn(recorded), (await gate.send(recorded)).outcome]).toEqual([true, 'done']);

    const rotated = await load(keyed, { observe }, { ...environment, KEY: 'another-key' });
    const drift = findDrift(recorded, (await rotated.translate({}, recorded)).translation);
    expect(drift).toContainEqual({
      path: 'request.headers.x-api-key',
      before: 'open-sesame',
      after: '${KEY}',
    });
    expect(rotated.leadsAsIn(recorded)).toBe(false);
  });
});

test('a write that is refused in JSON is not done, whatever type the reply claims', async () => {
  const shop = await shopWith({ ok: false }, 200, { 'content-type': 'text/plain' });
  const gate = await load(at(shop.url));
  expect(await gate.send((await gate.translate()).prepared)).toMatchObject({ outcome: 'unknown' });
});

test('a bare list whose header names a next page is not taken for the whole', async () => {
  const denialUnder = async (next) => {
    const shop = await shopWith([{ name: 'a' }], 200, { 'x-next-page': next });
    const gate = await load(at(shop.url), { observe: { files: { get: '/f', bind: ['name'] } } });
    return (await gate.translate()).denial?.code;
  };
  expect([await denialUnder('2'), await denialUnder('')]).toEqual(['observation_failed', undefined]);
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
    const { translation, prepared } = await gate.translate({ from: 'rate: 5', to: 'rate: 7' });
    expect(JSON.stringify(translation)).not.toContain(SECRET);
    expect([prepared.observed.file.content, translation.boundContent.length]).toEqual([TEXT, 1]);
    expect(await gate.send(prepared)).toMatchObject({ outcome: 'done' });
    expect(gate.written()).toBe(`rate: 7\ntoken: ${SECRET}\n`);
  });

  test('cannot be probed or changed by an argument', async () => {
    const gate = await editing();
    const sentFor = async (from) => (await gate.translate({ from, to: 'x' })).prepared.request.content;
    expect([await sentFor('zq-7'), await sentFor('zq-8')]).toEqual([TEXT, TEXT]);
    expect((await gate.translate({ from: 'redacted', to: 'x' })).denial.code).toBe('invalid_arguments');
  });
});

test.each([
  { body: { note: ['{{ args.to }}'] } },
  { headers: { 'content-type': 'text/plain' }, body: '{{ args.to }}' },
])('half of a surrogate pair is refused in %j', async (step) => {
  const gate = await load(at('http://127.0.0.1:9'), { apply: { post: '/o', ...step } });
  const call = { ...gate.callWith(), args: { to: 'pay \ud83d' } };
  expect((await translateCall(gate.connections, call, 'k')).reason.denial.code).toBe('invalid_arguments');
  expect((await gate.translate({ to: 'pay 🙂' })).denial).toBeUndefined();
});

test('a time-out that no timer can hold does not load', async () => {
  await expect(load(at('http://127.0.0.1:9', { timeout: '600h' }))).rejects.toThrow(/timeout.*at most 7d/s);
  await expect(load(at('http://127.0.0.1:9', { timeout: 'soon' }))).rejects.toThrow(/must be a duration/);
});
