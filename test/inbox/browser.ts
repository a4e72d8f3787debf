import { setTimeout as sleep } from 'node:timers/promises';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { signIn } from './session.ts';

export const CHROMIUM =
  process.env.CHROMIUM_PATH ??
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find(existsSync);

export const NEEDS_CHROMIUM = '(needs chromium on PATH, or CHROMIUM_PATH)';

export const launch = () =>
  chromium.launch({
    executablePath: CHROMIUM,
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
    ],
  });

export async function linkFor(system, name, ...flags) {
  const { stdout, stderr } = await system.local('sign-in', name, '--url', system.url, ...flags);
  expect(stderr).toBe('');
  return stdout.trim();
}

export async function follow(page, link) {
  await page.goto(link);
  await page.getByRole('button', { name: 'Continue as' }).click();
  await page.getByRole('button', { name: 'Sign out' }).waitFor();
}

/** One browser for a test file. Each person signs in once, and their session outlives each test's pages. */
export function useBrowser(systemOf) {
  let browser;
  const sessions = new Map();
  beforeAll(async () => void (browser = await launch()));
  // Closing can hang while a page is navigating. What is left then goes with the browser.
  afterEach(() =>
    Promise.race([
      Promise.all(browser.contexts().map((context) => context.close())),
      sleep(5000, undefined, { ref: false }),
    ]),
  );
  afterAll(() => browser?.close());
  const stranger = async () => (await browser.newContext()).newPage();
  return {
    stranger,
    async open(name, path) {
      const page = await stranger();
      const { url } = systemOf();
      if (!sessions.has(name)) sessions.set(name, await signIn(systemOf(), name));
      const { cookieName, token } = sessions.get(name);
      await page.context().addCookies([{ name: cookieName, value: token, url }]);
      await page.goto(url + path);
      return page;
    },
  };
}

export const reviewOf = ({ id }) => `/inbox/proposals/${id}`;
export const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
export const sees = (page, text) =>
  expect.poll(() => page.locator('body').innerText(), { timeout: 30_000 }).toContain(text);

export async function seriousFaults(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate('axe.run()');
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
}
