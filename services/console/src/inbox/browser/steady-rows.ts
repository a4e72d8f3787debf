import { all } from './dom.ts';

/** A pointer that has rested for so long is not about to press, and a busy queue must not grow for ever. */
const MAX_HOLD_MS = 60_000;

let pointed: Element | undefined;
let shiftPx = 0;

/** Whether this is the queue's list, and the pointer is on it. */
export const isPointedAt = (list: Element): boolean => pointed?.parentElement === list;

function shiftBy(pixels: number): void {
  shiftPx += pixels;
  for (const main of all(HTMLElement, '#main')) main.style.marginTop = shiftPx === 0 ? '' : `${shiftPx}px`;
}

/** What grows above the row under the pointer, such as a banner, grows over the page's heading. */
export function withoutMovingRows(change: () => void): void {
  const before = pointed?.getBoundingClientRect().top;
  change();
  if (pointed?.isConnected && before !== undefined) shiftBy(before - pointed.getBoundingClientRect().top);
}

/** `settle` puts the rows in order once the pointer has left them. */
export function followPointer(settle: () => void): void {
  let timer: number | undefined;
  function pointAt(row: Element | undefined): void {
    const hasLeft = pointed && !row;
    pointed = row;
    clearTimeout(timer);
    document.body.classList.toggle('holding-rows', row !== undefined);
    if (row) timer = setTimeout(pointAt, MAX_HOLD_MS);
    if (!hasLeft) return;
    shiftBy(-shiftPx);
    settle();
  }
  document.addEventListener('pointermove', ({ target, pointerType }) => {
    const row =
      target instanceof Element && pointerType !== 'touch' && target.closest('.rows > li:has(.pick)');
    pointAt(row || undefined);
  });
  document.documentElement.addEventListener('pointerleave', () => pointAt(undefined));
}
