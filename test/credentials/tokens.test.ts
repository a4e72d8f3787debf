import { describe, expect, test } from 'vitest';
import { printsIn } from '../../packages/targets/src/action.fixture.ts';
import { latch } from '../support/target.ts';
import { answer, open, target, tokenEndpoint } from './parts.ts';

async function shopWithTokens(type, { client = {}, ...settings } = {}) {
  const issuer = await tokenEndpoint();
  const shop = await target(issuer.accepts);
  const [read, write] = [issuer.clientFor('reader', client), issuer.clientFor('writer', client)];
  return { issuer, shop, ...(await open(type, { url: shop.url, read, write, ...settings })) };
}

const clientOf = ({ authorization, form }) => form.client_id ?? atob(authorization.slice(6)).split(':')[0];

describe.each(['http', 'mcp'])('client credentials over %s', (type) => {
  test('calls at the same time share one token, and reads never carry the one for writing', async () => {
    const { issuer, shop, change } = await shopWithTokens(type);
    const answers = await Promise.all([1, 2, 3, 4].map(() => change()));
    expect(answers.map(({ outcome }) => outcome)).toEqual(Array(4).fill('done'));
    expect(issuer.asked.map(clientOf)).toEqual(['reader', 'writer']);
    expect(shop.effects).toEqual(Array(4).fill(issuer.issued[1]));
    expect(issuer.asked[0].form.resource).toBe(type === 'mcp' ? `${shop.url}/mcp` : undefined);
  });

  test('after an early revocation a read goes on, and a write is deferred, never sent again from inside', async () => {
    const { issuer, shop, change, write, prepare } = await shopWithTokens(type);
    await change();
    issuer.valid.clear();
    const request = await prepare();
    const refusedOnce = new Set();
    shop.accepts = (token, isWrite) => !isWrite || refusedOnce.size > 0 || !refusedOnce.add(token);
    expect(await write(request)).toMatchObject({ outcome: 'deferred', code: 'target_unauthorized' });
    expect(shop.effects).toHaveLength(1);
    expect(await write(request)).toMatchObject({ outcome: 'done' });
    expect(new Set(shop.effects).size).toBe(2);
  });

  test('a write that a second token cannot make either has failed', async () => {
    const { shop, change } = await shopWithTokens(type);
    shop.accepts = (_, isWrite) => !isWrite;
    expect([await change(), await change()]).toMatchObject([
      { outcome: 'deferred' },
      { outcome: 'failed', code: 'target_unauthorized' },
    ]);
    expect(shop.refused).toBe(2);
  });

  test('a write that waits for a token is held back at once, and does not leave when the token comes', async () => {
    const { issuer, shop, prepare, write } = await shopWithTokens(type);
    const [request, asked, released, holding] = [await prepare(), latch(), latch(), new AbortController()];
    issuer.instead = () => (asked.open(), released.opened);
    const answering = write(request, { holdBack: holding.signal });
    await asked.opened;
    holding.abort();
    expect(await answering).toMatchObject({ outcome: 'deferred' });
    released.open();
    expect(await write(request)).toMatchObject({ outcome: 'done' });
    expect(shop.effects).toHaveLength(1);
  });

  test('a token endpoint that hangs is named within the time-out, and nothing is sent', async () => {
    const { issuer, shop, write } = await shopWithTokens(type, { timeout: '300ms' });
    const request = await (await open(type, { url: shop.url, read: issuer.clientFor('reader') })).prepare();
    issuer.instead = () => true;
    const { outcome, message } = await write(request);
    expect([outcome, shop.effects]).toEqual(['deferred', []]);
    expect(message).toMatch(/token endpoint did not answer|not ready/);
  });

  test('a renewed token that the target echoes changes nothing that was shown', async () => {
    const { issuer, shop, translate } = await shopWithTokens(type);
    shop.body = (token) => ({ you: token, authorization: `Bearer ${token}`, text: `as ${token}.` });
    const before = await translate();
    issuer.valid.clear();
    const after = await translate();
    expect(issuer.issued).toHaveLength(2);
    expect(after.translation).toEqual(before.translation);
    expect(JSON.stringify(after.translation)).toContain('[redacted]');
  });

  test("a process removes another's token that the target has stored, and leaves the same mark", async () => {
    const [issuer, recorded] = [await tokenEndpoint(), []];
    const shop = await target(issuer.accepts);
    const settings = { url: shop.url, read: issuer.clientFor('reader'), write: issuer.clientFor('writer') };
    const start = () => open(type, settings, {}, undefined, printsIn(recorded));
    const [first, second] = [await start(), await start()];
    await first.change();
    const [reading, writing] = issuer.issued;
    const stored = { note: `changed by ${writing}`, seen: reading, encoded: btoa(`Bearer ${writing}`) };
    shop.body = () => stored;
    expect((await second.translate()).translation).toEqual((await first.translate()).translation);
    expect(second.connections.scrub(stored)).toEqual(first.connections.scrub(stored));
    expect(second.connections.scrub(stored).note).toMatch(/^changed by \[redacted\]#\w+$/);
  });

  test('a token is not sent while its print cannot be recorded', async () => {
    const [issuer, recorded] = [await tokenEndpoint(), []];
    const shop = await target(issuer.accepts);
    const settings = { url: shop.url, read: issuer.clientFor('reader'), write: issuer.clientFor('writer') };
    const sharedPrints = printsIn(recorded);
    const { prepare, write } = await open(type, settings, {}, undefined, sharedPrints);
    const request = await prepare();
    sharedPrints.record = () => Promise.reject(new Error('The disk is full.'));
    expect(await write(request)).toMatchObject({
      outcome: 'deferred',
      message: expect.stringContaining('print'),
    });
    expect([shop.effects, shop.refused]).toEqual([[], 0]);
    sharedPrints.record = printsIn(recorded).record;
    expect(await write(request)).toMatchObject({ outcome: 'done' });
  });
});

describe('a token endpoint', () => {
  test.each([
    ['is down', (response) => response.destroy(), 'did not answer (UND_ERR_SOCKET)'],
    ['gives an error page', (response) => response.writeHead(502).end('<html>'), 'answered 502'],
    ['redirects', (response) => response.writeHead(307, { location: '/else' }).end(), 'answered 307'],
    [
      'refuses the client',
      (response) => answer(response, 401, { error: 'invalid_client' }),
      'invalid_client',
    ],
    ['refuses with 200', (response) => answer(response, 200, { error: 'invalid_scope' }), 'invalid_scope'],
    [
      'gives no header value',
      (response) => answer(response, 200, { access_token: 'a\r\nb: c' }),
      'no usable',
    ],
    ['floods us', (response) => answer(response, 200, { access_token: 'a'.repeat(300_000) }), 'no usable'],
  ])('that %s defers a write, which is not sent', async (_, misbehave, cause) => {
    const { issuer, shop, prepare, write } = await shopWithTokens('http');
    const request = await prepare();
    issuer.instead = (_asked, response) => (misbehave(response), true);
    expect(await write(request)).toMatchObject({
      outcome: 'deferred',
      code: 'credential_missing',
      message: expect.stringContaining(cause),
    });
    expect(shop.effects).toEqual([]);
  });

  test('that limits its rate is left alone for as long as it asks', async () => {
    const { issuer, prepare, write } = await shopWithTokens('http');
    const request = await prepare();
    issuer.instead = (_, response) => (answer(response, 429, {}, { 'retry-after': '30' }), true);
    expect([await write(request), await write(request)]).toMatchObject(
      Array(2).fill({ retryAfterMs: 30_000 }),
    );
    expect(issuer.asked).toHaveLength(2);
  });

  test.each([
    [{ detail: 'No such scope' }, 'No such scope'],
    [{ message: 'No such scope' }, 'No such scope'],
    [{ detail: [{ loc: ['body', 'scope'], msg: 'Field required' }] }, 'Field required'],
  ])('that refuses with %j is quoted to people, and not to the agent', async (body, words) => {
    const { issuer, prepare, write } = await shopWithTokens('http');
    const request = await prepare();
    issuer.instead = (_, response) => (answer(response, 422, body), true);
    const { message, detail } = await write(request);
    expect([message.includes(words), detail.includes(words)]).toEqual([false, true]);
  });

  test.each([400, 422])(
    'that asks with %i for the secret in the body gets it there, from then on at once',
    async (status) => {
      const client = { scopes: ['a', 'b:c'], audience: 'https://api.example', resource: 'urn:shop' };
      const { issuer, prepare } = await shopWithTokens('http', { client });
      issuer.instead = ({ form }, response) => !form.client_secret && (answer(response, status, {}), true);
      await prepare();
      issuer.valid.clear();
      await prepare();
      expect(issuer.asked.map(({ authorization }) => authorization?.slice(0, 5))).toEqual([
        'Basic',
        undefined,
        undefined,
      ]);
      expect(issuer.asked[2].form).toEqual({
        grant_type: 'client_credentials',
        client_id: 'reader',
        client_secret: 'secret of reader',
        scope: 'a b:c',
        audience: 'https://api.example',
        resource: 'urn:shop',
      });
    },
  );

  test.each([{}, { expires_in: '3600' }, { expires_in: null, token_type: undefined, refresh_token: null }])(
    'that answers with %j is asked once',
    async (fields) => {
      const { issuer, prepare } = await shopWithTokens('http');
      issuer.fields = fields;
      await prepare();
      await prepare();
      expect(issuer.asked).toHaveLength(1);
    },
  );
});

test("a credential's query replaces the parameter in a request, and is not shown", async () => {
  const urls = [];
  const shop = await target((_token, _isWrite, { url }) => urls.push(url));
  const [read, write] = [{ query: { key: '${READ_KEY}' } }, { query: { key: '${WRITE_KEY}' } }];
  const opened = await open(
    'http',
    { url: shop.url, read, write },
    { READ_KEY: 'read key', WRITE_KEY: 'write&key' },
  );
  const request = await opened.prepare();
  await opened.write({ ...request, url: `${request.url}?a=1&k%65y=mine` });
  expect(urls).toEqual(['/orders/1?key=read%20key', '/orders/1?a=1&key=write%26key']);
  expect(JSON.stringify(request)).not.toContain('key');
});
