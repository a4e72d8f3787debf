import { stopsOver, type Stop } from '@countersign/core';
import { markup, type Content } from '../markup.ts';
import { apiForm, disclosure } from '../parts/forms.ts';
import { code, counted } from '../parts/text.ts';
import { STOPS_PATH } from '../paths.ts';
import { BRIEF_LENGTH, describeScope, stopPath } from './scope.ts';

const MAX_NAMED_STOPS = 5;

function nameStops(stops: readonly Stop[]): Content {
  const named = stops
    .slice(0, MAX_NAMED_STOPS)
    .map(
      (stop) =>
        markup`<li><a href="${stopPath(stop)}">${code(stop.stopId)}</a>: ${describeScope(stop, BRIEF_LENGTH)}</li>`,
    );
  const moreCount = stops.length - named.length;
  return markup`<ul class="other-stops">${named}${moreCount > 0 && markup`<li><a href="${STOPS_PATH}">and ${counted(moreCount, 'more stop')}</a></li>`}</ul>`;
}

const WORDINGS = {
  before: {
    whole: 'These writes will stay stopped, because of:',
    partial: 'Writes that are approved afterwards will run, unless one of these stops covers them:',
    none: 'Writes that are approved afterwards will run.',
  },
  after: {
    whole: 'These writes are still stopped, because of:',
    partial: 'Writes that are approved now will run, unless one of these stops covers them:',
    none: 'Writes that are approved now will run.',
  },
};

/** What becomes of a stop's writes once it is lifted. */
export function whatFollows(stop: Stop, active: readonly Stop[]): Content {
  const { whole, partial } = stopsOver(active, stop);
  const wordings = WORDINGS[stop.lifted ? 'after' : 'before'];
  if (whole.length > 0) {
    const others =
      partial.length > 0 && markup`<p>These may cover some of them too:</p>${nameStops(partial)}`;
    return markup`<p><strong>${wordings.whole}</strong></p>${nameStops(whole)}${others}`;
  }
  return partial.length > 0
    ? markup`<p>${wordings.partial}</p>${nameStops(partial)}`
    : markup`<p>${wordings.none}</p>`;
}

export function liftForm(stop: Stop, active: readonly Stop[]): Content {
  const { stopId } = stop;
  const form = apiForm(
    { id: `lift-${stopId}`, path: `/v1/stops/${stopId}`, method: 'DELETE' },
    markup`${whatFollows(stop, active)}<p>A write that this stop covers, and that was approved before or during it, needs a new proposal.</p>
      <button class="primary">Lift this stop</button>`,
  );
  return disclosure(`resume-${stopId}`, 'Resume…', form);
}
