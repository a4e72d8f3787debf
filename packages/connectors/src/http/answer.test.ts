import { describe, expect, it, vi } from 'vitest';
import { retryAfterMsOf } from './facts.ts';
import { answering, shopThat } from './shop.fixture.ts';

const POST = { post: '/o', body: {} };

describe('the answer to an http request', () => {
  it.each([
    [202, '{"job":1}', 'accepted', 'failed'],
    [200, '{"ok":false,"error":"no"}', 'unknown', 'failed'],
    [201, '{"success":false}', 'unknown', 'failed'],
    [202, '{"errors":[{"message":"no"}]}', 'unknown', 'failed'],
    [200, '{"ok":true,"errors":[]}', 'done', 'done'],
    [409, '{"why":1}', 'failed', 'failed'],
    [429, '{"why":1}', 'deferred', 'deferred'],
    [499, '{"why":1}', 'unknown', 'failed'],
    [502, '{"why":1}', 'unknown', 'failed'],
    [303, '', 'unknown', 'failed'],
  ])(
    '%i %s is %s for a write and %s for a read, and carries the reply',
    async (status, body, write, read) => {
      const shop = await shopThat(answering(status, body, { 'X-Id': 'r1', 'set-cookie': 'session=1' }));
      const reply = { result: JSON.parse(body || 'null'), http: { status, headers: { 'x-id': 'r1' } } };
      const answer = await shop.write(POST);
      expect(answer).toMatchObject({ outcome: write, ...reply });
      expect(answer.http.headers).not.toHaveProperty('set-cookie');
      expect(await shop.read({ get: '/o' })).toMatchObject({ outcome: read, ...reply });
    },
  );

  it('is unknown for a 409 under an idempotency key, and for a 200 that is cut off', async () => {
    expect(await (await shopThat(answering(409))).write(POST, {}, { idempotent: true })).toMatchObject({
      outcome: 'unknown',
    });
    const cut = await shopThat((response) =>
      response.writeHead(200).write('{"ok":', () => response.destroy()),
    );
    expect(await cut.write(POST)).toMatchObject({ outcome: 'unknown' });
  });

  it.each([
    ...[307, 400, 403, 404, 405, 409, 410, 412, 422, 429].map((status) => [status, true]),
    ...[401, 413, 415].map((status) => [status, undefined]),
  ])('to a request that a proxy may repeat says whether %i may follow an effect: %s', async (status, may) => {
    const shop = await shopThat(answering(status));
    const answers = [
      await shop.write({ put: '/o', body: {} }),
      await shop.write({ delete: '/o' }),
      await shop.write({ post: '/o/cancel' }),
      await shop.write(POST),
      await shop.read({ get: '/o' }),
    ];
    expect(answers.map(({ mayFollowEffect }) => mayFollowEffect)).toEqual([
      may,
      may,
      may,
      undefined,
      undefined,
    ]);
  });

  it.each([
    [{ 'retry-after': '2' }, { outcome: 'deferred', code: 'rate_limited', retryAfterMs: 2000 }],
    [{ 'x-ratelimit-remaining': '0' }, { outcome: 'deferred', code: 'rate_limited' }],
    [{ 'x-ratelimit-remaining': '7' }, { outcome: 'failed', code: 'target_unauthorized' }],
  ])('tells a rate limit from a refused credential in a 403 with %j', async (headers, expected) => {
    expect(await (await shopThat(answering(403, '', headers))).write(POST)).toMatchObject(expected);
  });

  const NOW = 'Sun, 06 Nov 1994 08:49:37 GMT';

  it.each([
    [{ 'retry-after': '0' }, 0],
    [{ 'retry-after': 'Sun, 06 Nov 1994 08:49:47 GMT' }, 10_000],
    [{ 'retry-after': 'Sun Nov  6 08:49:47 1994' }, 10_000],
    [{ 'retry-after': 'Sun, 06 Nov 1994 08:00:00 GMT' }, 0],
    [{ 'retry-after': 'Mon, 07 Nov 1994 00:00:05 GMT', date: 'Mon, 07 Nov 1994 00:00:00 GMT' }, 5000],
    [
      {
        'x-ratelimit-remaining': '0',
        'x-ratelimit-reset': '1700000060',
        date: 'Tue, 14 Nov 2023 22:13:20 GMT',
      },
      60_000,
    ],
    [{ 'retry-after': '-1' }, undefined],
    [{ 'retry-after': 'soon' }, undefined],
  ])('reads the wait in %j', (headers, waitMs) => {
    expect(retryAfterMsOf({ status: 429, headers }, Date.parse(NOW))).toBe(waitMs);
  });

  it('keeps notices of deprecation apart from warnings', async () => {
    const notice = await shopThat(
      answering(200, '', { deprecation: '@1', warning: '299 - "v1 is deprecated"' }),
    );
    const warning = await shopThat(answering(200, '', { warning: '199 - "partly saved"' }));
    const [first, second] = [await notice.write(POST), await warning.write(POST)];
    expect([first.warnings, first.notices.length, second.warnings.length]).toEqual([undefined, 2, 1]);
  });

  it('holds back at once a write that waits for a socket, and lets reads and those that left go on', async () => {
    const SOCKETS = 512;
    const open = [];
    const shop = await shopThat(
      (response, { url }) => (url === '/o' ? open.push(response) : response.end()),
      {},
      { timeoutMs: 60_000 },
    );
    const stop = new AbortController();
    const prepared = await shop.prepare(POST);
    const answers = Array.from({ length: SOCKETS + 3 }, () =>
      shop.send(prepared, { holdBack: AbortSignal.any([stop.signal]) }),
    );
    await vi.waitFor(() => expect(open).toHaveLength(SOCKETS), 30_000);
    expect(await shop.read({ get: '/meanwhile' })).toMatchObject({ outcome: 'done' });
    stop.abort();
    const outcomesOf = async (some) => new Set((await Promise.all(some)).map(({ outcome }) => outcome));
    expect(await outcomesOf(answers.slice(SOCKETS))).toEqual(new Set(['deferred']));
    open.forEach((response) => response.end());
    expect(await outcomesOf(answers.slice(0, SOCKETS))).toEqual(new Set(['done']));
    await shop.write({ post: '/later' });
    expect(shop.received).toHaveLength(SOCKETS + 2);
  });

  it("keeps sockets for another agent's read while one agent's observations hang", async () => {
    const shop = await shopThat((response, { url }) => url === '/hangs' || response.end());
    const { request } = await shop.prepare({ get: '/hangs' }, {}, { use: 'observe' });
    const observe = () =>
      shop.connector.observe(request, { agent: 'bot', signal: new AbortController().signal });
    void Promise.allSettled(Array.from({ length: 520 }, observe));
    await vi.waitFor(() => expect(shop.received).toHaveLength(256), 30_000);
    expect(await shop.read({ get: '/o' }, {}, { agent: 'other' })).toMatchObject({ outcome: 'done' });
    expect(shop.received).toHaveLength(257);
  });
});
