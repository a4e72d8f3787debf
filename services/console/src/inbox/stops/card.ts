import { isDrill, type Stop } from '@countersign/core';
import { markup, type Content } from '../markup.ts';
import { badge } from '../parts/blocks.ts';
import { beginningOf, code, time, visible, wholeText } from '../parts/text.ts';
import { facts } from '../parts/values.ts';
import { describeScope } from './scope.ts';

const MAX_TARGET_IN_LIST = 120;

function stateBadge(stop: Stop): Content {
  if (isDrill(stop)) return badge(stop.lifted ? 'drill' : 'drill, not lifted');
  return stop.lifted ? badge('lifted') : badge('active', 'bad');
}

/** In a list, `href` is the stop's own page, and only that page shows a long target or reason whole. */
export function stopCard(stop: Stop, href: string | undefined, more?: Content): Content {
  const { stopId, reason, by, trigger, setAtMs, lifted } = stop;
  const showReason = href === undefined ? wholeText : beginningOf;
  const details = facts({
    Covers: isDrill(stop)
      ? 'No real write'
      : describeScope(stop, href === undefined ? Infinity : MAX_TARGET_IN_LIST),
    Reason:
      reason === undefined ? markup`<span class="quiet">Erased</span>` : !isDrill(stop) && showReason(reason),
    Set: [time(setAtMs), ' by ', by === null ? 'Countersign' : visible(by)],
    Trigger: trigger && !isDrill(stop) && code(trigger),
    Lifted: lifted && [time(lifted.timeMs), ' by ', visible(lifted.by)],
  });
  const title = href === undefined ? stopId : markup`<a id="open-${stopId}" href="${href}">${stopId}</a>`;
  return markup`<section class="card stop-card" id="${stopId}"><header><h2>${title}</h2>${stateBadge(stop)}</header>
    <div class="body">${details}${more}</div></section>`;
}
