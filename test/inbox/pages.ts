import { setTimeout as sleep } from 'node:timers/promises';

const DESKTOP = { width: 1280, height: 720 };

/** Any address without the inbox's `Cross-Origin-Opener-Policy` would move the page to a new process, and back. */
const RESTING_PLACE = '/inbox/assets/icon.svg';

/** An open page of the inbox would follow all that later cases do. */
export async function rest(page, origin) {
  if (page.url() !== origin + RESTING_PLACE) await page.goto(origin + RESTING_PLACE);
}

/** Runs in the page, and ends all that it does for far less than leaving it would cost. */
function silence() {
  globalThis.fetch = () => new Promise(() => undefined);
  Storage.prototype.setItem = () => undefined;
  localStorage.clear();
  sessionStorage.clear();
  // The next address must load a document, even if it differs from this one only after the `#`.
  history.replaceState(null, '', '/silenced');
  document.body?.replaceChildren();
  window.stop();
}

async function wipe(page, origin) {
  // Each origin has a storage of its own.
  if (!page.url().startsWith(`${origin}/`)) await rest(page, origin);
  await page.evaluate(silence);
  page.removeAllListeners('request');
  await Promise.all([
    page.unrouteAll({ behavior: 'ignoreErrors' }),
    page.context().clearCookies(),
    page.mouse.move(0, 0),
    page.emulateMedia({ colorScheme: 'light' }),
  ]);
}

/** Closing can hang while a page is navigating. What is left then goes with the browser. */
export const discard = (page) =>
  Promise.race([page.context().close(), sleep(5000, undefined, { ref: false })]);

/** Lends pages, each with cookies of its own. A new one costs a process, so they are wiped and lent again. */
export function createPagePool(browser) {
  const [idle, lent, singleUse] = [[], [], []];
  return {
    /** With `isNew`, or any option of a context but `viewport`, the page is a new one and is not lent again. */
    async lend({ viewport = DESKTOP, isNew = false, ...options } = {}) {
      const isOrdinary = !isNew && Object.keys(options).length === 0;
      const page =
        (isOrdinary && idle.shift()) ||
        (await (await browser.newContext({ viewport, ...options })).newPage());
      (isOrdinary ? lent : singleUse).push(page);
      const { width, height } = page.viewportSize();
      if (width !== viewport.width || height !== viewport.height) await page.setViewportSize(viewport);
      return page;
    },
    async takeBack(origin) {
      await Promise.all(singleUse.splice(0).map(discard));
      for (const page of lent.splice(0).reverse())
        await wipe(page, origin).then(
          () => idle.unshift(page),
          () => discard(page),
        );
    },
    discardLent: () => Promise.all([...singleUse.splice(0), ...lent.splice(0)].map(discard)),
  };
}
