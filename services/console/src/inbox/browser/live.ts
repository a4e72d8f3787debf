import { showTimes } from './clock.ts';
import { all, announce, pageState, UPDATED } from './dom.ts';
import { patch, remember } from './patch.ts';
import { followPointer, isPointedAt, withoutMovingRows } from './steady-rows.ts';

/** However busy the log is, a page asks for itself no more often than this. */
const PAUSE_MS = 1000;
const REPLY_TIMEOUT_MS = 40_000;

const regionsOf = (root: Document) => all(HTMLElement, '[data-live]:not([data-live] *)', root);
const isOpenToVotes = () => document.querySelector('[data-open="true"]') !== null;

const regions = new Map(regionsOf(document).map((region) => [region.dataset.live, remember(region)]));
const state = {
  version: pageState().version,
  hasActed: false,
  hasChanged: false,
  waiting: new AbortController(),
  /** The last rendering, if the queue's rows were held in place and so do not follow it yet. */
  unsettled: undefined as Document | undefined,
};

/** Never moves the focus to another control, where the next key would press something that was not meant. */
function keepFocus(focused: HTMLElement, region: HTMLElement): void {
  if (document.activeElement === focused) return;
  focused.focus({ preventScroll: true });
  if (document.activeElement === focused) return;
  region.tabIndex = -1;
  region.focus({ preventScroll: true });
}

function show(fresh: Document): void {
  const focused = document.activeElement;
  const focusedRegion = focused?.closest<HTMLElement>('[data-live]');
  const isHeld = (list: Element) => {
    if (isPointedAt(list)) state.unsettled = fresh;
    return isPointedAt(list);
  };
  state.unsettled = undefined;
  withoutMovingRows(() => {
    for (const next of regionsOf(fresh)) {
      const region = regions.get(next.dataset.live);
      if (region) patch(region, next, isHeld);
    }
    showTimes();
    document.dispatchEvent(new Event(UPDATED));
  });
  if (focused instanceof HTMLElement && focusedRegion) keepFocus(focused, focusedRegion);
}

function adopt(fresh: Document): void {
  const wasOpen = isOpenToVotes();
  show(fresh);
  if (wasOpen && !isOpenToVotes() && !state.hasActed) {
    state.hasChanged = true;
    announce('This proposal changed while you had it open.');
  }
  state.hasActed = false;
  for (const notice of all(HTMLElement, '[data-if-changed]')) notice.hidden = !state.hasChanged;
  state.version = pageState(fresh).version;
}

async function catchUp(signal: AbortSignal): Promise<void> {
  const response = await fetch(location.href, {
    // Chromium's cache would make every other request for this address wait for the held one, a reload too.
    cache: 'no-store',
    headers: { 'x-after-version': state.version ?? '' },
    signal: AbortSignal.any([signal, AbortSignal.timeout(REPLY_TIMEOUT_MS)]),
  });
  if (!response.ok) throw new Error(response.statusText);
  const html = await response.text();
  signal.throwIfAborted();
  const fresh = new DOMParser().parseFromString(html, 'text/html');
  // The session has ended, or someone else has signed in to this browser.
  if (pageState(fresh).csrf !== pageState().csrf) location.reload();
  else adopt(fresh);
}

/** Asks for the page again now, whether or not the log has changed. */
export function refresh(): void {
  state.version = '';
  state.waiting.abort();
}

/** Notes that the next change comes from this person's own action, so that the page does not warn them of it. */
export function noteOwnAction(hasActed: boolean): void {
  state.hasActed = hasActed;
  refresh();
}

export async function followChanges(isBusy: () => boolean): Promise<void> {
  if (state.version === undefined) return;
  followPointer(() => state.unsettled && show(state.unsettled));
  // A browser has few connections to spare, so a tab in the background holds none.
  document.addEventListener('visibilitychange', () => state.waiting.abort());
  for (;;) {
    const { signal } = (state.waiting = new AbortController());
    if (!document.hidden && !isBusy()) {
      const isOnline = await catchUp(signal).then(
        () => true,
        () => signal.aborted,
      );
      for (const notice of all(HTMLElement, '#offline')) notice.hidden = isOnline;
    }
    if (signal.aborted) continue;
    await new Promise((resolve) => {
      setTimeout(resolve, PAUSE_MS);
      signal.addEventListener('abort', resolve);
    });
  }
}
