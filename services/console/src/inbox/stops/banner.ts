import type { Stop } from '@countersign/core';
import { markup, type Content } from '../markup.ts';
import { beginningOf, counted } from '../parts/text.ts';
import { STOPS_PATH } from '../paths.ts';
import { describeScope } from './page.ts';

const MAX_STOPS_IN_BANNER = 3;
const MAX_REASON_IN_BANNER = 120;

export function stopBanner(stops: readonly Stop[]): Content {
  if (stops.length === 0) return undefined;
  const lines = stops
    .slice(-MAX_STOPS_IN_BANNER)
    .map(
      ({ scope, reason = '' }) =>
        markup`<p><strong>${describeScope(scope)} are stopped.</strong> ${beginningOf(reason, MAX_REASON_IN_BANNER)}</p>`,
    );
  return markup`<section class="banner" aria-label="Active stops"><div>${lines}</div><a href="${STOPS_PATH}">${counted(stops.length, 'active stop')}</a></section>`;
}
