import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { lifeOf } from './lifetime.ts';
import { TokenCache } from './token-cache.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function cacheOf(expiresIn) {
  const source = {
    asked: 0,
    isDown: false,
    token: undefined,
    latest: () => source.token,
    async renew() {
      source.asked++;
      if (source.isDown) throw new Error('down');
      return (source.token = { value: `token ${source.asked}`, ...lifeOf(expiresIn, Date.now()) });
    },
  };
  const cache = new TokenCache(source);
  async function after(seconds) {
    await vi.advanceTimersByTimeAsync(seconds * 1000);
    return (await cache.get({})).value;
  }
  return { source, cache, after };
}

test.each([3600, '3600'])(
  'a token of %j seconds is replaced ahead of time, and no call waits for that',
  async (life) => {
    const { after } = cacheOf(life);
    expect([await after(0), await after(3299), await after(2), await after(0)]).toEqual(
      [1, 1, 1, 2].map((count) => `token ${count}`),
    );
  },
);

test('while the endpoint is down a token serves until just before it expires, and calls share a failure', async () => {
  const { source, after } = cacheOf(3600);
  await after(0);
  source.isDown = true;
  expect(await after(3589)).toBe('token 1');
  for (const seconds of [2, 0, 0]) await expect(after(seconds)).rejects.toThrow('down');
  expect(source.asked).toBe(3);
});

test.each([undefined, null, 0, -1, 'soon', '', '1e999'])(
  'a token with the lifetime %j serves until it is refused',
  async (life) => {
    const { source, cache, after } = cacheOf(life);
    await after(0);
    source.isDown = true;
    expect(await after(86_400)).toBe('token 1');
    cache.refuse(source.token);
    await expect(after(1)).rejects.toThrow('down');
  },
);

test('a late refusal of an earlier token does not cost the present one', async () => {
  const { source, cache, after } = cacheOf(3600);
  const first = await cache.get({});
  cache.refuse(first);
  await after(0);
  cache.refuse(first);
  expect([await after(0), source.asked]).toEqual(['token 2', 2]);
});
