import { ok, type Status } from '@countersign/core';
import { parseInput } from '@countersign/http';
import type { Statistics } from '@countersign/search';
import { z } from 'zod';
import { live, markup, type Content } from '../markup.ts';
import type { PageMaker } from '../page.ts';
import { card, emptyState, heading, tabs, type Tone } from '../parts/blocks.ts';
import { MEANINGS } from '../parts/status.ts';
import { counted, time } from '../parts/text.ts';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;

const PERIODS = {
  day: { label: '24 hours', step: 'hour', stepMs: HOUR_MS, steps: 24 },
  week: { label: '7 days', step: '6 hours', stepMs: 6 * HOUR_MS, steps: 28 },
  month: { label: '30 days', step: 'day', stepMs: 24 * HOUR_MS, steps: 30 },
};

const DECISION_TIMES: readonly [label: string, belowMs: number][] = [
  ['under 1 min', MINUTE_MS],
  ['1 to 5 min', 5 * MINUTE_MS],
  ['5 to 15 min', 15 * MINUTE_MS],
  ['15 to 60 min', HOUR_MS],
  ['over 1 h', Infinity],
];

const TONES: readonly Tone[] = ['good', 'bad', 'warning', 'plain', 'waiting'];

const querySchema = z.object({ period: z.enum(['day', 'week', 'month']).default('day') });

type Outcomes = Statistics['outcomes'];

const totalOf = (outcomes: Outcomes) => outcomes.reduce((sum, { count }) => sum + count, 0);
const percent = (part: number, whole: number) => `${((100 * part) / (whole || 1)).toFixed(2)}%`;

function duration(ms: number): string {
  if (ms < MINUTE_MS) return `${Math.round(ms / 1000)} s`;
  return ms < HOUR_MS ? `${Math.round(ms / MINUTE_MS)} min` : `${(ms / HOUR_MS).toFixed(1)} h`;
}

/** A table first, so that the numbers can be read without the bars. */
function bars(items: readonly (readonly [label: Content, count: number, tone: Tone])[]): Content {
  const most = Math.max(...items.map(([, count]) => count));
  return markup`<table class="bars">${items.map(
    ([label, count, tone]) => markup`<tr><th scope="row">${label}</th><td>${count.toLocaleString('en')}</td>
      <td><svg aria-hidden="true"><rect class="${tone}" width="${percent(count, most)}" height="100%" rx="2"/></svg></td></tr>`,
  )}</table>`;
}

function columns(outcomes: Outcomes, { steps, step }: (typeof PERIODS)['day'], sinceMs: number): Content {
  const slots = Array.from({ length: steps }, (_, index) => outcomes.filter(({ slot }) => slot === index));
  const most = Math.max(1, ...slots.map(totalOf));
  const stacks = slots.map((slot, index) => {
    let top = most;
    return TONES.flatMap((tone) => slot.filter(({ status }) => MEANINGS[status][0] === tone)).map(
      ({ status, count }) =>
        markup`<rect class="${MEANINGS[status][0]}" x="${index + 0.15}" width="0.7" y="${(top -= count)}" height="${count}"><title>${count} ${status}</title></rect>`,
    );
  });
  const label = `Proposed writes per ${step}, at most ${most.toLocaleString('en')}`;
  return markup`<p class="quiet">${label}</p>
    <svg class="columns" role="img" aria-label="${label}" viewBox="0 0 ${steps} ${most}" preserveAspectRatio="none">${stacks}</svg>
    <p class="axis quiet">${time(sinceMs)}<span>now</span></p>`;
}

function byStatus(outcomes: Outcomes): Content {
  const countOf = (wanted: Status) => totalOf(outcomes.filter(({ status }) => status === wanted));
  const statuses = [...new Set(outcomes.map(({ status }) => status))].sort((a, b) => countOf(b) - countOf(a));
  const link = (status: Status) => markup`<a href="/inbox/history?status=${status}">${status}</a>`;
  return bars(statuses.map((status) => [link(status), countOf(status), MEANINGS[status][0]]));
}

const figure = (value: string, meaning: string) =>
  markup`<p class="figure"><b>${value}</b> <span class="quiet">${meaning}</span></p>`;

function timeToDecision({ decisionTimesMs: timesMs }: Statistics): Content {
  const medianMs = timesMs[Math.floor((timesMs.length - 1) / 2)];
  if (medianMs === undefined)
    return markup`<p class="quiet">No person has decided anything in this period.</p>`;
  const below = (limitMs = -Infinity) => timesMs.filter((ms) => ms < limitMs).length;
  return [
    figure(duration(medianMs), `median of ${counted(timesMs.length, 'decision')} by people`),
    bars(
      DECISION_TIMES.map(([label, belowMs], index) => [
        label,
        below(belowMs) - below(DECISION_TIMES[index - 1]?.[1]),
        'waiting',
      ]),
    ),
  ];
}

function shareWithoutPerson({ decidedByPolicy, decisionTimesMs: { length: byPeople } }: Statistics): Content {
  const total = decidedByPolicy + byPeople;
  if (total === 0) return markup`<p class="quiet">Nothing has been decided in this period.</p>`;
  return [
    figure(`${Math.round((100 * decidedByPolicy) / total)}%`, `of ${counted(total, 'decision')}`),
    bars([
      ['by checks and policy', decidedByPolicy, 'plain'],
      ['by people', byPeople, 'waiting'],
    ]),
  ];
}

export const overviewPage: PageMaker = async ({ context: { search, world }, query, path }) => {
  const period = PERIODS[parseInput('filter', querySchema, query).period];
  const sinceMs = (Math.floor(world.nowMs() / period.stepMs) + 1 - period.steps) * period.stepMs;
  const statistics = await search.statistics(sinceMs, period.stepMs);
  const { outcomes } = statistics;
  const choices = tabs(
    'Period',
    Object.entries(PERIODS).map(([name, choice]) => [
      choice.label,
      `${path}?period=${name}`,
      choice === period,
    ]),
  );
  const charts = [
    card(
      'Outcomes',
      markup`<div class="side-by-side"><div>${columns(outcomes, period, sinceMs)}</div><div>${byStatus(outcomes)}</div></div>`,
      markup`<span class="quiet">${counted(totalOf(outcomes), 'proposal')}, not counting reads</span>`,
    ),
    markup`<div class="side-by-side">${card('Time to decision', timeToDecision(statistics))}${card('Decided without a person', shareWithoutPerson(statistics))}</div>`,
  ];
  const nothing = emptyState(
    'No writes in this period',
    'The charts appear with the first proposal that is not a read.',
  );
  return ok({
    title: 'Overview',
    content: [heading('Overview', choices), live('overview', outcomes.length === 0 ? nothing : charts)],
  });
};
