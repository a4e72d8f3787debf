import { createRenderer } from '@countersign/expressions';
import { describe, expect, it } from 'vitest';
import { faultsOf } from '../connection.fixture.ts';
import { encodeBody, renderRequest } from './request.ts';

const KEY = '0123456789abcdef0123456789abcdef';
const requestOf = (step, args = {}) =>
  renderRequest(
    step,
    { render: createRenderer({ args, key: KEY }), observations: {} },
    { base: '', headers: {} },
  );

describe('an optional field', () => {
  const step = {
    patch: '/x',
    query: { q: '{{ args.q? }}' },
    headers: { 'X-H': "{{ args['x-h']? }}" },
    body: { note: '{{ args.note? }}', inner: { zip: '{{ args.address.zip? }}' }, list: ['{{ args.q? }}'] },
  };

  it('is left out of the query, the headers and the body if it was not given', () => {
    expect(requestOf(step)).toEqual({ method: 'PATCH', url: '/x', body: { inner: {}, list: [] } });
  });

  it('is sent if it was given, even as null, false or empty text', () => {
    expect(requestOf(step, { q: false, 'x-h': '', note: null, address: { zip: 0 } })).toEqual({
      method: 'PATCH',
      url: '/x?q=false',
      headers: { 'x-h': '' },
      body: { note: null, inner: { zip: 0 }, list: [false] },
    });
  });

  it('may be the whole body', () => {
    const whole = { post: '/x', body: '{{ args.body? }}' };
    expect(requestOf(whole)).not.toHaveProperty('body');
    expect(encodeBody(requestOf(whole, { body: [1] })).bytes.toString()).toBe('[1]');
  });

  it('does not excuse the same field where it has no question mark', () => {
    expect(() => requestOf({ post: '/x', body: ['{{ args.q? }}', '{{ args.q }}'] })).toThrow('q');
  });

  it.each([
    ['a {{ args.q? }}', 'must be the whole value'],
    ['{{ args.q + 1? }}', 'may only follow a field'],
  ])('cannot be written as %s', (body, message) => {
    expect(() => requestOf({ post: '/x', body })).toThrow(message);
  });
});

describe('a style', () => {
  it.each([
    ['comma', ['a', 'b&c'], 'f=a,b%26c'],
    ['comma', { r: 1, g: 2 }, 'f=r,1,g,2'],
    ['comma', 'a,b', 'f=a%2Cb'],
    ['space', ['a', 'b'], 'f=a%20b'],
    ['pipe', [1, 2], 'f=1%7C2'],
    ['brackets', ['a', 'b'], 'f%5B0%5D=a&f%5B1%5D=b'],
    ['flat', { r: 1, g: [2, 3] }, 'r=1&g=2&g=3'],
    ['json', { r: null }, 'f=%7B%22r%22%3Anull%7D'],
  ])('%s writes %j as %s, in a query and in a form', (style, f, text) => {
    const [fields, styles] = [{ f: '{{ args.f }}' }, { f: style }];
    expect(requestOf({ get: '/x', query: fields, query_styles: styles }, { f }).url).toBe(`/x?${text}`);
    for (const form of [fields, '{{ args }}']) {
      const request = requestOf({ post: '/x', form, form_styles: styles }, { f });
      expect(encodeBody(request).bytes.toString()).toBe(text);
    }
  });

  it('refuses an item that the target would read as two', () => {
    const step = { post: '/x', form: { to: '{{ args.to }}' }, form_styles: { to: 'comma' } };
    expect(() => requestOf(step, { to: ['ann,eve'] })).toThrow('without a comma');
  });

  it.each(['owner', 'Owner[]', 'mode'])(
    'does not let the key %s of a flat map stand in for a field',
    (key) => {
      const query = { owner: '{{ args.owner? }}', filter: '{{ args.filter }}' };
      const step = { get: '/x?mode=safe', query, query_styles: { filter: 'flat' } };
      expect(() => requestOf(step, { filter: { [key]: 'x' } })).toThrow('the name of another field');
    },
  );

  it('must name a field', () => {
    const step = { post: '/x', query: { tags: [] }, query_styles: { tag: 'comma' } };
    expect(faultsOf('http', step, { use: 'write' })).toContain('query has no field "tag"');
  });
});

describe('the idempotency key', () => {
  it('can go in another header, and as a UUID', () => {
    expect(requestOf({ post: '/x', key_header: 'X-Once' }).headers).toEqual({ 'x-once': KEY });
    expect(requestOf({ post: '/x', key_format: 'uuid' }).headers).toEqual({
      'idempotency-key': '01234567-89ab-4def-8123-456789abcdef',
    });
  });

  it('cannot go in a header that Countersign sets', () => {
    expect(faultsOf('http', { post: '/x', key_header: 'Host' }, { use: 'write' })).toContain('sets Host');
  });
});
