import { beforeEach, expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';

const business = useBusiness({ inProcess: true });
beforeEach(business.reset);
const propose = (body, headers?) => business.bot.post('/v1/proposals', body, headers);
const withArgs = (args) => `{"action": "refund_order", "key": "k", "args": ${args}}`;

test.each([
  ['broken JSON', '{"action": ', /not valid JSON/],
  ['a list for a body', '[]', /body: must be a map/],
  ['no action', '{}', /body.action: is missing/],
  ['a misspelt field', '{"action": "a", "expectedVerison": 1}', /Did you mean "expectedVersion"/],
  ['arguments that are text', withArgs('"1042"'), /body.args: must be a JSON object/],
  ['an integer beyond 2^53', withArgs('{"amount_cents": 9007199254740993}'), /after "amount_cents" exactly/],
  ['a fraction with too many digits', withArgs('{"amount_cents": 1.00000000000000000001}'), /exactly/],
  ['a number beyond any float', withArgs('{"amount_cents": 1e999}'), /after "amount_cents" exactly/],
  [
    'a key that appears twice',
    withArgs('{"amount_cents": 1, "amount_cents": 5000}'),
    /"amount_cents" appears twice/,
  ],
  ['deep nesting', withArgs(`{"a": ${'['.repeat(100_000)}${']'.repeat(100_000)}}`), /nested at most 64/],
  ['bytes that are not UTF-8', Buffer.from([0x7b, 0x22, 0xff, 0x22, 0x3a, 0x31, 0x7d]), /not UTF-8/],
  [
    'a field that is a long list',
    `{"action": [${'0,'.repeat(1000)}0]}`,
    /body.action: may have at most 1000/,
  ],
  ['an endless key', `{"action": "a", "key": "${'k'.repeat(513)}"}`, /body.key.*512/],
])('%s is refused with its cause, and nothing is recorded', async (_, body, cause) => {
  const before = await business.reviewer.get('/v1/proposals');
  expect(await propose(body)).toMatchObject({
    http: 400,
    code: 'invalid_request',
    detail: expect.stringMatching(cause),
  });
  expect(await business.reviewer.get('/v1/proposals')).toEqual({ ...before, http: 200 });
});

test('a wrong size, media type, key header, query or path is a problem that names it', async () => {
  const { bot, reviewer } = business;
  const replies = [
    await propose(withArgs(`{"a": "${'x'.repeat(4 * 1024 * 1024)}"}`)),
    await propose('action=a', { 'content-type': 'application/x-www-form-urlencoded' }),
    await propose(withArgs('{}'), { 'idempotency-key': 'another' }),
    await reviewer.get('/v1/proposals?status=waiting'),
    await reviewer.get('/v1/proposals?cursor=abc'),
    await bot.get('/v1/proposals/x?wait=soon'),
    await bot.get('/v1/proposals/%zz'),
    await bot.get('/v1/proposals/__proto__'),
  ];
  expect(replies.map(({ http, detail }) => `${http} ${detail}`)).toEqual(
    [
      /^413 .*4 MiB/,
      /^415 .*application\/json/,
      /^400 .*differ/,
      /^400 .*pending/,
      /^400 .*cursor/,
      /^400 .*wait/,
      /^400 .*url/,
      /^404/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

test('an argument named __proto__ is refused like any undeclared one', async () => {
  const { id } = business.order();
  const args = `{"order_id": "${id}", "amount_cents": 1, "__proto__": {"admin": true}}`;
  expect(await propose(withArgs(args))).toMatchObject({ status: 'denied', code: 'invalid_arguments' });
});

test('a body with a byte-order mark, and an argument of a megabyte, are ordinary', async () => {
  const [paid, note] = [business.order(), 'é😀 "quoted"\n'.repeat(60_000)];
  const body = JSON.stringify({ action: 'set_note', key: 'large', args: { order_id: paid.id, note } });
  const proposal = await business.bot.post('/v1/proposals?wait=60', `\uFEFF${body}`);
  expect(await business.reviewer.approve(proposal)).toMatchObject({
    status: 'executed',
    request: { body: { note } },
  });
  expect(paid.record.note).toBe(note);
});

test('requests beyond the rate are refused with a time to retry, for that caller alone', async () => {
  await business.reconfigure((document) => (document.requests_per_second = 2));
  const headers = { authorization: `Bearer ${business.bot.token}` };
  const replies = await Promise.all(
    Array.from({ length: 50 }, () => fetch(`${business.system.url}/v1/actions`, { headers })),
  );
  const refused = replies.find(({ status }) => status === 429);
  expect([
    refused.headers.get('retry-after'),
    refused.headers.get('content-type'),
    await refused.json(),
  ]).toMatchObject([
    '1',
    expect.stringContaining('application/problem+json'),
    { code: 'rate_limited', status: 429 },
  ]);
  expect(await business.oncall.stop()).toMatchObject({ http: 201 });
});
