import { showTimes } from './clock.ts';
import { all, announce, pageState } from './dom.ts';
import { showSelection } from './selection.ts';

/** However busy the log is, a page asks for itself no more often than this. */
const PAUSE_MS = 1000;
const REPLY_TIMEOUT_MS = 40_000;

const regionsOf = (root: Document) => all(HTMLElement, '[data-live]', root);
const fieldsIn = (root: Element) => [
  ...all(HTMLInputElement, 'input[id]', root),
  ...all(HTMLTextAreaElement, 'textarea[id]', root),
];
const foldKey = (fold: HTMLDetailsElement, index: number) =>
  fold.id || `${index} ${fold.firstElementChild?.textContent ?? ''}`;
const isOpenToVotes = () => document.querySelector('[data-open="true"]') !== null;

/** Each region as the server last rendered it, before times were rewritten and folds opened. */
const rendered = new Map(regionsOf(document).map((region) => [region.dataset.live, region.innerHTML]));
const state = {
  version: pageState().version,
  hasActed: false,
  hasChanged: false,
  waiting: new AbortController(),
};

/** Keeps what the person has typed, ticked, opened and focused, and any refusal that they have yet to read. */
function replace(region: HTMLElement, fresh: HTMLElement): void {
  const focused = region.contains(document.activeElement) ? document.activeElement : null;
  const fields = new Map(fieldsIn(region).map((field) => [field.id, field]));
  const errors = new Map(
    all(HTMLFormElement, 'form[id][data-api]', region).map((form) => [form.id, form.querySelector('.error')]),
  );
  const open = new Set(
    all(HTMLDetailsElement, 'details', region).flatMap((fold, index) =>
      fold.open ? foldKey(fold, index) : [],
    ),
  );
  region.replaceChildren(...Array.from(fresh.childNodes));
  for (const field of fieldsIn(region)) if (!field.disabled) field.replaceWith(fields.get(field.id) ?? field);
  for (const form of all(HTMLFormElement, 'form[data-api]', region)) {
    const error = errors.get(form.id);
    if (error) form.querySelector('.error')?.replaceWith(error);
  }
  all(HTMLDetailsElement, 'details', region).forEach(
    (fold, index) => (fold.open = open.has(foldKey(fold, index))),
  );
  if (!focused) return;
  document.getElementById(focused.id)?.focus({ preventScroll: true });
  if (region.contains(document.activeElement)) return;
  region.tabIndex = -1;
  region.focus({ preventScroll: true });
}

function adopt(fresh: Document): void {
  const wasOpen = isOpenToVotes();
  const regions = new Map(regionsOf(document).map((region) => [region.dataset.live, region]));
  for (const next of regionsOf(fresh)) {
    const region = regions.get(next.dataset.live);
    if (!region || rendered.get(next.dataset.live) === next.innerHTML) continue;
    rendered.set(next.dataset.live, next.innerHTML);
    replace(region, next);
  }
  if (wasOpen && !isOpenToVotes() && !state.hasActed) {
    state.hasChanged = true;
    announce('This proposal changed while you had it open.');
  }
  state.hasActed = false;
  for (const notice of all(HTMLElement, '[data-if-changed]')) notice.hidden = !state.hasChanged;
  state.version = pageState(fresh).version;
  showTimes();
  showSelection();
}

async function catchUp(signal: AbortSignal): Promise<void> {
  const response = await fetch(location.href, {
    headers: { 'x-after-version': state.version ?? '' },
    signal: AbortSignal.any([signal, AbortSignal.timeout(REPLY_TIMEOUT_MS)]),
  });
  if (!response.ok) throw new Error(response.statusText);
  const fresh = new DOMParser().parseFromString(await response.text(), 'text/html');
  // The session has ended, or someone else has signed in to this browser.
  if (pageState(fresh).csrf !== pageState().csrf) location.reload();
  else adopt(fresh);
}

/** Notes that the next change comes from this person's own action, so that the page does not warn them of it. */
export function noteOwnAction(hasActed: boolean): void {
  state.hasActed = hasActed;
  state.waiting.abort();
}

export async function followChanges(isBusy: () => boolean): Promise<void> {
  if (state.version === undefined) return;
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
