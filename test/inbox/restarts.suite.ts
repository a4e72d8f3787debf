import { once } from 'node:events';
import { connect } from 'node:net';
import { beforeEach, expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { follow, linkFor, press, sees, useBrowser } from './browser.ts';

export function restartsSuite() {
  const shop = useBusiness();
  beforeEach(() => shop.system.reset());
  const { stranger } = useBrowser(() => shop.system);

  test('a link survives a preview, works once, and stays used after a restart', async () => {
    const link = new URL(await linkFor(shop.system, 'reviewer'));
    const preview = await fetch(link);
    expect(preview.headers.get('content-security-policy')).toMatch(
      /default-src 'none'.*frame-ancestors 'none'/,
    );
    const page = await stranger();
    await follow(page, link.href);
    await shop.system.crash();
    await page.goto(shop.system.url + link.href.slice(link.origin.length));
    await press(page, 'Continue as reviewer');
    await sees(page, 'This link has been used');
  });

  test('a connection that has sent nothing does not hold a shutdown up', async () => {
    const socket = connect(Number(new URL(shop.system.url).port), '127.0.0.1').on('error', () => undefined);
    await once(socket.resume(), 'connect');
    await shop.bot.get('/healthz');
    const stopped = shop.system.topology.stop();
    await expect.poll(() => socket.destroyed).toBe(true);
    await stopped;
  });
}
