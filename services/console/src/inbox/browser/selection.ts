import { all, element, linkButton, pageState, UPDATED } from './dom.ts';

/** As many as the batch page takes. */
const MAX_TICKS = 200;

/** Ticks are ids that last as long as the tab, so no other row can come to bear one. */
const storageKey = () => `countersign ticks ${pageState().person ?? ''}`;
const readTicks = () => new Set(JSON.parse(sessionStorage.getItem(storageKey()) ?? '[]') as string[]);
const saveTicks = (ids: Iterable<string>) => sessionStorage.setItem(storageKey(), JSON.stringify([...ids]));

const BOX = '.rows > li:not([data-gone]) .pick input';
const boxes = () => all(HTMLInputElement, `${BOX}:enabled`);

export function untick(ids: readonly string[]): void {
  const dropped = new Set(ids);
  saveTicks([...readTicks()].filter((id) => !dropped.has(id)));
}

/** The ticked proposals that this page shows to be past the person's vote. */
function findSettled(): string[] {
  const isWholeQueue =
    location.pathname === '/inbox' &&
    !document.querySelector('.pager, .banner[aria-label="Incomplete lists"]') &&
    Array.from(new URLSearchParams(location.search)).every(([name, value]) => name === 'show' || !value);
  const open = new Set(boxes().map(({ value }) => value));
  return [
    ...all(HTMLElement, '[data-settled]').map(({ dataset }) => dataset.settled ?? ''),
    ...all(HTMLInputElement, `${BOX}:disabled`).map(({ value }) => value),
    ...(isWholeQueue ? [...readTicks()].filter((id) => !open.has(id)) : []),
  ];
}

const elsewhere = element('span', {});
const note = element(
  'span',
  { className: 'quiet links' },
  elsewhere,
  linkButton('Clear the selection', () => {
    saveTicks([]);
    showSelection();
  }),
);

function showSelection(): void {
  untick(findSettled());
  const ticks = readTicks();
  for (const box of all(HTMLInputElement, '.rows .pick input')) box.checked = ticks.has(box.value);
  const [button] = all(HTMLButtonElement, '#review-selected');
  const [everything] = all(HTMLInputElement, '#pick-all');
  if (!button || !everything) return;
  const count = boxes().filter(({ checked }) => checked).length;
  button.disabled = ticks.size === 0 || ticks.size > MAX_TICKS;
  button.textContent = ticks.size === 0 ? 'Review selected' : `Review ${ticks.size} selected`;
  everything.checked = count > 0 && count === boxes().length;
  everything.indeterminate = count > 0 && !everything.checked;
  const others = ticks.size - count;
  elsewhere.textContent =
    ticks.size > MAX_TICKS
      ? `You can review at most ${MAX_TICKS} at once.`
      : `${others} ${others === 1 ? 'is' : 'are'} not on this page.`;
  if (others === 0) note.remove();
  else if (!note.isConnected) button.after(note);
}

function onChange({ target }: Event): void {
  if (!(target instanceof HTMLInputElement) || !target.closest('.pick')) return;
  const ids = (target.id === 'pick-all' ? boxes() : [target]).map(({ value }) => value);
  if (target.checked) saveTicks(new Set([...readTicks(), ...ids]));
  else untick(ids);
  showSelection();
}

function onSubmit(event: SubmitEvent): void {
  const form = event.target as HTMLFormElement;
  if (!form.querySelector('#review-selected')) return;
  event.preventDefault();
  const query = new URLSearchParams(Array.from(readTicks(), (id) => ['id', id]));
  location.assign(`${form.action}?${query.toString()}`);
}

export function startSelection(): void {
  if (!pageState().person) return;
  document.addEventListener('change', onChange);
  document.addEventListener('submit', onSubmit);
  document.addEventListener(UPDATED, showSelection);
  window.addEventListener('pageshow', showSelection);
  showSelection();
}
