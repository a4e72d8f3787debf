import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterEach, beforeAll, expect } from 'vitest';
import { createPagePool } from './pages.ts';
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

let shared;

/** Starts a browser for the file or suite, unless one around it has done so. */
export function shareBrowser() {
  beforeAll(async () => {
    if (shared?.browser.isConnected()) return;
    const browser = await launch();
    shared = { browser, pages: createPagePool(browser) };
    return () => {
      shared = undefined;
      return browser.close();
    };
  });
  return () => shared.browser;
}

/** Pages for the cases of a file or suite. Each is a case's own, and begins with no cookies, drafts or routes. */
export function useBrowser(systemOf) {
  const [sessions, opened] = [new Map(), new Map()];
  shareBrowser();
  afterEach(async ({ task }) => {
    opened.clear();
    if (task.result.state !== 'fail') return shared.pages.takeBack(systemOf().url);
    sessions.clear();
    await shared.pages.discardLent();
  });
  const stranger = (options?) => shared.pages.lend(options);

  /** A person's pages all have one sign-in, so a case that ends it must make its own. */
  async function signedIn(name, options?) {
    if (!sessions.has(name)) sessions.set(name, await signIn(systemOf(), name));
    const [page, { cookieName, token }] = [await stranger(options), sessions.get(name)];
    await page.context().addCookies([{ name: cookieName, value: token, url: systemOf().url }]);
    return page;
  }
  return {
    stranger,
    signedIn,
    /** Each person has one such page for the case. */
    async open(name, path) {
      if (!opened.has(name)) opened.set(name, await signedIn(name));
      await opened.get(name).goto(systemOf().url + path);
      return opened.get(name);
    },
  };
}

export const reviewOf = ({ id }) => `/inbox/proposals/${id}`;
export const press = (page, name) => page.getByRole('button', { name, exact: true }).click();

/** A locator would first load Playwright's large script into the document. */
const textOn = (page) => page.evaluate('document.body.innerText');
export const sees = (page, text) =>
  expect.poll(() => textOn(page), { timeout: 30_000, interval: 150 }).toContain(text);
