import { sameJson, widestFirst, type Stop } from '@countersign/core';
import { markup, type Content } from '../markup.ts';
import { beginningOf, counted } from '../parts/text.ts';
import { STOPS_PATH } from '../paths.ts';
import { BRIEF_LENGTH, describeScope } from './scope.ts';

const MAX_STOPS_IN_BANNER = 3;
const MAX_REASON_IN_BANNER = 120;

/** The first few, with no scope named twice. */
function stopsToName(stops: readonly Stop[]): Stop[] {
  const named: Stop[] = [];
  for (const stop of stops) {
    if (!named.some(({ scope }) => sameJson(scope, stop.scope))) named.push(stop);
    if (named.length === MAX_STOPS_IN_BANNER) break;
  }
  return named;
}

export function stopBanner(active: readonly Stop[]): Content {
  const stops = widestFirst(active);
  if (stops.length === 0) return undefined;
  const lines = stopsToName(stops).map(
    (stop) =>
      markup`<p><strong>${describeScope(stop, BRIEF_LENGTH)} are stopped.</strong> <span class="stop-reason">${beginningOf(stop.reason ?? '', MAX_REASON_IN_BANNER)}</span></p>`,
  );
  return markup`<section class="banner stop-banner" aria-label="Active stops"><div>${lines}</div><a href="${STOPS_PATH}">${counted(stops.length, 'active stop')}</a></section>`;
}
