import { once } from 'node:events';
import { describe, expect, it } from 'vitest';
import { LastingError } from '../answers.ts';
import { connect } from '../connection.fixture.ts';
import { answering, JSON_TYPE, shopThat } from './shop.fixture.ts';

describe('observing over http', () => {
  it('gives the JSON and its ETag, using the read credential and no key', async () => {
    const shop = await shopThat(answering(200, '{"state":"paid"}', { etag: '"3"' }));
    expect(await shop.observe({ get: '/o' })).toMatchObject({ value: { state: 'paid' }, tag: '"3"' });
    expect(shop.received[0].headers.authorization).toBe('reader');
    expect(shop.received[0].headers).not.toHaveProperty('idempotency-key');
  });

  it.each([
    [404, '{"error":"none"}', null],
    [410, '{}', null],
    [204, '', ''],
    [200, '', ''],
  ])('takes only 404 and 410 for absent: %i %j', async (status, body, value) => {
    expect((await (await shopThat(answering(status, body))).observe({ get: '/o' })).value).toBe(value);
  });

  it.each([
    [200, '{"a":1,"a":2}', /exactly/],
    [200, Buffer.from([0xff]), /not UTF-8/],
    [200, `"${'x'.repeat(2000)}"`, /max_reply/],
  ])('throws for good when the reply cannot be read (%#)', async (status, body, message) => {
    const shop = await shopThat(answering(status, body), { max_reply: '1KiB' });
    const error = await shop.observe({ get: '/o' }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(LastingError);
    expect(error.message).toMatch(message);
  });

  it.each([
    [200, 'null', /neither a state nor absence/, true],
    [200, '{"ok":false}', /`ok` is false/, false],
    [202, '{}', /answered 202/, false],
    [302, '', /answered 302/, true],
    [403, '', /answered 403/, true],
    [429, '', /answered 429/, false],
    [500, '', /answered 500/, false],
  ])('doubts %i %s, and says whether that will last', async (status, body, message, isLasting) => {
    const {
      problem,
      isProblemLasting = false,
      http,
    } = await (await shopThat(answering(status, body))).observe({ get: '/o' });
    expect([problem, isProblemLasting, http.status]).toEqual([
      expect.stringMatching(message),
      isLasting,
      status,
    ]);
  });

  it('repeats a GET whose connection is closed under it, but not for ever', async () => {
    let closings = 2;
    const shop = await shopThat((response) =>
      closings-- > 0 ? response.destroy() : response.end('{"n":1}'),
    );
    expect((await shop.observe({ get: '/o' })).value).toEqual({ n: 1 });
    closings = Infinity;
    await expect(shop.observe({ get: '/o' })).rejects.toThrow(/did not answer/);
    expect(await shop.write({ get: '/launch' })).toMatchObject({ outcome: 'unknown' });
    expect(shop.received.map(({ url }) => url)).toEqual([...Array(6).fill('/o'), '/launch']);
  });
});

describe('writing over http', () => {
  it('sends what was shown, with the key and a credential that the step cannot replace', async () => {
    const shop = await shopThat(answering(201, '{"id":"r1"}', { sunset: 'Fri, 01 Jan 2027 00:00:00 GMT' }));
    const step = { post: '/o/{{ args.id }}', headers: { 'x-api-key': 'mine' }, body: { cents: 5 } };
    expect(await shop.write(step, { id: '#W1' }, { key: 'k1' })).toEqual({
      outcome: 'done',
      result: { id: 'r1' },
      http: { status: 201, headers: expect.objectContaining(JSON_TYPE) },
      notices: ['Sunset: Fri, 01 Jan 2027 00:00:00 GMT'],
    });
    expect(shop.received).toMatchObject([
      {
        url: '/o/%23W1',
        body: '{"cents":5}',
        headers: { ...JSON_TYPE, 'idempotency-key': 'k1', 'x-api-key': 'writer' },
      },
    ]);
  });

  it('sends forms and plain text', async () => {
    const shop = await shopThat(answering(204));
    await shop.write({ post: '/o', form: { note: '{{ args.note }}', n: 2 } }, { note: 'a&admin=1' });
    await shop.write({ put: '/o', headers: { 'Content-Type': 'text/plain' }, body: 'a "b"' });
    expect(shop.received.map(({ body }) => body)).toEqual(['note=a%26admin%3D1&n=2', 'a "b"']);
  });

  it.each([
    [{ value: {}, tag: '"3"' }, { 'if-match': '"3"' }],
    [{ value: null }, { 'if-none-match': '*' }],
  ])('makes the target check the observed state, and takes 412 for stale: %j', async (order, header) => {
    const shop = await shopThat(answering(412));
    const prepared = await shop.prepare(
      { put: '/o', if_match: 'order' },
      {},
      { observations: { order: [order] } },
    );
    expect(prepared.conditional).toBe(true);
    expect(await shop.send(prepared)).toMatchObject({ outcome: 'stale' });
    expect(shop.received[0].headers).toMatchObject(header);
  });

  it.each([
    [401, 'target_unauthorized'],
    [403, 'target_unauthorized'],
    [404, 'not_found'],
    [412, 'target_refused'],
    [422, 'target_refused'],
  ])('takes %i for a refusal', async (status, code) => {
    const shop = await shopThat(answering(status, '{"why":"no"}'));
    expect(await shop.write({ post: '/o' })).toMatchObject({
      outcome: 'failed',
      code,
      result: { why: 'no' },
    });
  });

  it.each([
    ...[301, 302, 303, 408, 500, 503].map((status) => [status, 'unknown']),
    ...[307, 308].map((status) => [status, 'failed']),
  ])(
    'neither follows nor repeats after %i, which is %s for a write and failed for a read',
    async (status, outcome) => {
      const shop = await shopThat(answering(status, '', { location: '/elsewhere' }));
      expect(await shop.write({ put: '/o' })).toMatchObject({ outcome });
      expect(await shop.read({ get: '/o' })).toMatchObject({ outcome: 'failed' });
      expect(shop.received.map(({ url }) => url)).toEqual(['/o', '/o']);
    },
  );

  it.each([
    ['too large', answering(200, `"${'x'.repeat(2000)}"`), null],
    ['not JSON', answering(200, 'OK'), 'OK'],
    ['cut off', (response) => response.writeHead(201).write('{', () => response.destroy()), null],
  ])('is done even if the result is %s', async (_flaw, answer, result) => {
    const shop = await shopThat(answer, { max_reply: '1KiB' });
    expect(await shop.write({ post: '/o' })).toEqual({
      outcome: 'done',
      result,
      http: expect.any(Object),
      warnings: [expect.any(String)],
    });
  });

  it('is unknown, and sent once, when a kept-alive connection is reset', async () => {
    const shop = await shopThat((response, { method }) =>
      method === 'GET' ? response.end() : response.destroy(),
    );
    for (const method of ['put', 'delete', 'post']) {
      await shop.read({ get: '/o' });
      expect(await shop.write({ [method]: '/o' })).toMatchObject({ outcome: 'unknown' });
    }
    expect(shop.received.map(({ method }) => method)).toEqual(['GET', 'PUT', 'GET', 'DELETE', 'GET', 'POST']);
  });

  it('is unknown when abandoned after it left, and deferred when abandoned before', async () => {
    const controller = new AbortController();
    const shop = await shopThat(() => controller.abort());
    const { signal } = controller;
    expect(await shop.write({ post: '/o' }, {}, { signal })).toMatchObject({ outcome: 'unknown' });
    expect(await shop.write({ post: '/o' }, {}, { signal })).toMatchObject({ outcome: 'deferred' });
    expect(shop.received).toHaveLength(1);
  });

  it('is never sent once abandoned while connecting', async () => {
    const shop = await shopThat(answering(200));
    const controller = new AbortController();
    const answer = shop.send(await shop.prepare({ post: '/abandoned' }), { signal: controller.signal });
    controller.abort();
    expect(await answer).toMatchObject({ outcome: 'deferred' });
    await shop.write({ post: '/next' });
    expect(shop.received.map(({ url }) => url)).toEqual(['/next']);
  });

  it('is deferred when the handshake or the connection is refused, without naming the address', async () => {
    const shop = await shopThat(answering(200));
    const overTls = await connect('http', { url: shop.url.replace('http:', 'https:') });
    const unreachable = {
      outcome: 'deferred',
      code: 'target_unreachable',
      message: expect.not.stringContaining('127'),
    };
    expect(await overTls.write({ post: '/o' })).toMatchObject(unreachable);
    await once(shop.server.close(), 'close');
    expect(await shop.write({ post: '/o' })).toMatchObject(unreachable);
  });

  it('keeps connections alive', async () => {
    const shop = await shopThat(answering(200));
    for (let count = 0; count < 10; count++) await shop.write({ post: '/o' });
    expect(new Set(shop.received.map(({ port }) => port)).size).toBeLessThan(4);
  });
});
