import { setTimeout as sleep } from 'node:timers/promises';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { signIn } from './session.ts';

const onPath = (name) =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);

/** The headless shell is the same engine without the browser's own interface, and costs far less. */
export const CHROMIUM = process.env.CHROMIUM_PATH ?? onPath('chromium-headless-shell') ?? onPath('chromium');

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

/** One browser for a test file. A new page costs a process, so each person keeps theirs while the cases pass. */
export function useBrowser(systemOf) {
  let browser;
  const pages = new Map();
  beforeAll(async () => void (browser = await launch()));
  afterEach(async ({ task }) => {
    if (task.result.state === 'fail') pages.clear();
    const kept = [...pages.values()].map((page) => page.context());
    const closing = browser.contexts().flatMap((context) => (kept.includes(context) ? [] : context.close()));
    // Closing can hang while a page is navigating. What is left then goes with the browser.
    await Promise.race([Promise.all(closing), sleep(5000, undefined, { ref: false })]);
    // An open page of the inbox would follow all that the next case does.
    for (const page of pages.values()) await page.goto(`${systemOf().url}/healthz`);
  });
  afterAll(() => browser?.close());
  const stranger = async (options?) => (await browser.newContext(options)).newPage();

  async function signedIn(name, options?) {
    const [page, { cookieName, token }] = [await stranger(options), await signIn(systemOf(), name)];
    await page.context().addCookies([{ name: cookieName, value: token, url: systemOf().url }]);
    return page;
  }
  return {
    stranger,
    /** A page with options of its own, which ends with the case. */
    signedIn,
    async open(name, path) {
      if (!pages.has(name)) pages.set(name, await signedIn(name));
      await pages.get(name).goto(systemOf().url + path);
      return pages.get(name);
    },
  };
}

export const reviewOf = ({ id }) => `/inbox/proposals/${id}`;
export const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
export const sees = (page, text) =>
  expect.poll(() => page.locator('body').innerText(), { timeout: 30_000, interval: 100 }).toContain(text);

export async function seriousFaults(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate('axe.run()');
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
}
