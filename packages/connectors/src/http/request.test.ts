import { InputError } from '@countersign/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { connect, faultsOf } from '../connection.fixture.ts';
import { CONNECTOR_TYPES } from '../index.ts';

// Preparing sends nothing, so this address is never reached.
const BASE = 'http://127.0.0.1:4000/api';
const open = (settings) => connect('http', { url: `${BASE}/`, ...settings });
const urlOf = async (shop, step, args) => (await shop.prepare(step, args)).request.url;

describe('an http request', () => {
  it('is the literal address, headers and typed body', async () => {
    const shop = await open({ headers: { 'X-Version': '2' } });
    const step = {
      post: '/orders/{{ args.id }}/refunds',
      body: { cents: '{{ args.cents }}' },
      idempotent: true,
    };
    expect(await shop.prepare(step, { id: 1042, cents: 1500 })).toEqual({
      request: {
        method: 'POST',
        url: `${BASE}/orders/1042/refunds`,
        headers: { 'x-version': '2' },
        body: { cents: 1500 },
      },
      idempotentForMs: 86_400_000,
    });
  });

  it.each([
    ['#W1', '%23W1'],
    ['a/b', 'a%2Fb'],
    ['a\\b', 'a%5Cb'],
    ['?x=1', '%3Fx%3D1'],
    ['%2e%2e', '%252e%252e'],
    ['a\r\nb', 'a%0D%0Ab'],
  ])('holds %j as one segment', async (id, segment) => {
    expect(await urlOf(await open(), { get: '/orders/{{ args.id }}' }, { id })).toBe(
      `${BASE}/orders/${segment}`,
    );
  });

  it.each(['', '.', '..', '../admin', 'a\\..\\b', '\ud800', 'x'.repeat(20_000)])(
    'is refused for a value that cannot be a segment (%#)',
    async (id) => {
      await expect(urlOf(await open(), { get: '/orders/{{ args.id }}/x' }, { id })).rejects.toThrow(
        InputError,
      );
    },
  );

  it('is refused when pieces join into a dot segment', async () => {
    const step = { get: '/orders/.{{ args.id }}' };
    await expect(urlOf(await open(), step, { id: '.' })).rejects.toThrow(InputError);
  });

  it('reaches the same route and parameters whatever an argument holds', async () => {
    const shop = await open();
    const step = { get: '/orders/{{ args.id }}/notes?a={{ args.id }}', query: { b: '{{ args.id }}' } };
    const hostile = fc.string({ unit: fc.constantFrom(...'./\\?#&=%2eEf ;@\n+é'), maxLength: 8 });
    await fc.assert(
      fc.asyncProperty(hostile, async (id) => {
        const text = await urlOf(shop, step, { id }).catch((error) => error);
        if (text instanceof InputError) return;
        const url = new URL(text);
        expect(url.pathname.split('/').map(decodeURIComponent)).toEqual(['', 'api', 'orders', id, 'notes']);
        expect([...url.searchParams].flat()).toEqual(['a', id, 'b', id]);
      }),
      { numRuns: 1000 },
    );
  });

  it('repeats a list in a query, and leaves null out', async () => {
    const shop = await open();
    const step = { get: '/orders/', query: { id: '{{ args.ids }}', state: null } };
    expect(await urlOf(shop, step, { ids: [1, 'a&b'] })).toBe(`${BASE}/orders/?id=1&id=a%26b`);
  });

  it.each([
    [{ metadata: { order: 'a&b', gone: null } }, 'metadata[order]=a&b'],
    [
      { items: [{ price: 'p1', tax: ['t1', 't2'] }, { price: 'p2' }] },
      'items[0][price]=p1 items[0][tax][0]=t1 items[0][tax][1]=t2 items[1][price]=p2',
    ],
    [{ 'expand[]': ['a', 'b'], 'lines[]': [{ n: 1 }] }, 'expand[]=a expand[]=b lines[0][n]=1'],
  ])('nests %j in brackets', async (query, expected) => {
    const { searchParams } = new URL(await urlOf(await open(), { get: '/', query }));
    expect([...searchParams].map((pair) => pair.join('=')).join(' ')).toBe(expected);
  });

  it.each(['a][admin', '', '[', 'x]'])(
    'refuses the nested key %j, which would name another field',
    async (key) => {
      const step = { post: '/', form: { metadata: '{{ args.map }}' } };
      await expect((await open()).prepare(step, { map: { [key]: 1 } })).rejects.toThrow(InputError);
    },
  );

  it('cannot gain a header from an argument', async () => {
    const step = { post: '/notes', headers: { 'x-note': '{{ args.note }}' } };
    await expect((await open()).prepare(step, { note: 'a\r\nx-admin: 1' })).rejects.toThrow(InputError);
  });

  it.each([[[{ value: {} }]], [[{ value: {}, tag: 'W/"1"' }]], [[{ value: {}, tag: '*' }]], [[]]])(
    'is not called conditional without a usable ETag: %j',
    async (order) => {
      const preparing = (await open()).prepare(
        { put: '/o', if_match: 'order' },
        {},
        { observations: { order } },
      );
      await expect(preparing).rejects.toThrow(/if_match needs/);
    },
  );
});

describe('http configuration', () => {
  it.each([
    [{}, 'write', /Add one of/],
    [{ get: '/a', post: '/a' }, 'write', /does one thing/],
    [{ delete: '/a' }, 'observe', /may only read/],
    [{ put: '/a' }, 'read', /may only read/],
    [{ post: '/a', idempotent: true }, 'reconcile', /may only read/],
    [{ get: '{{ args.path }}' }, 'read', /Begin the path/],
    [{ get: 'http://127.0.0.1/a' }, 'read', /Begin the path/],
    [{ get: '/a/../b' }, 'read', /Remove "\."/],
    [{ get: '/a#b' }, 'read', /no fragment/],
    [{ get: '/a?x=1&{{ args.name }}=1' }, 'read', /only be a value/],
    [{ get: '/a', body: {} }, 'read', /no body/],
    [{ post: '/a', body: {}, form: {} }, 'write', /one body/],
    [{ post: '/a', if_match: 'order' }, 'write', /No observation is called "order"/],
    [{ post: '/a', one_page: true }, 'write', /does not take one_page/],
    [{ post: '/a', numbers: ['id'] }, 'write', /Add a body/],
    [{ post: '/a', key_retention: '1h' }, 'write', /idempotent: true/],
    [{ post: '/a', headers: { Host: 'x' } }, 'write', /sets Host itself/],
    [{ post: '/a', headers: { 'If-Match': '*' } }, 'write', /sets If-Match itself/],
    [{ post: '/a', headers: { 'idempotency-key': 'x' } }, 'write', /itself/],
    [{ post: '/a', headers: { Authorization: 'x' } }, 'write', /read and write blocks/],
  ])('does not load %j for %s', (step, use, message) => {
    expect(faultsOf('http', step, { use })).toMatch(message);
  });

  it('refuses an address with a password, also one that came from the environment', async () => {
    const { settings, open } = CONNECTOR_TYPES.http;
    const url = 'http://user:secret@127.0.0.1';
    expect(settings.safeParse({ url }).success).toBe(false);
    const loaded = settings.parse({ url: '${SHOP_URL}' });
    await expect(open({ ...loaded, url }, { timeoutMs: 1000 })).rejects.toThrow(/no user name/);
  });
});
