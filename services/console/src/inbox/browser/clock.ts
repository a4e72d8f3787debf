import { all, pageState } from './dom.ts';

const URGENT_MS = 2 * 60_000;

/** Deadlines are the server's, whatever this device's clock says. */
const offsetMs = Number(pageState().now ?? Date.now()) - Date.now();
const clock = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

function span(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  if (seconds < 120) return `${seconds} s`;
  if (minutes < 120) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / (24 * 60))} days`;
}

function describe(timeMs: number, nowMs: number, as: string | undefined): string {
  if (as === 'left') return timeMs > nowMs ? `${span(timeMs - nowMs)} left` : 'expired';
  if (as === 'age') return nowMs - timeMs < 120_000 ? 'just now' : `${span(nowMs - timeMs)} ago`;
  return clock.format(timeMs);
}

export function showTimes(): void {
  const nowMs = Date.now() + offsetMs;
  for (const element of all(HTMLTimeElement, 'time')) {
    const [timeMs, { as }] = [Date.parse(element.dateTime), element.dataset];
    const text = describe(timeMs, nowMs, as);
    if (element.textContent !== text) element.textContent = text;
    element.classList.toggle('urgent', as === 'left' && timeMs - nowMs < URGENT_MS);
  }
}
