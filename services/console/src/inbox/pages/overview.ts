import { medianOf, ok, percentageOf, PERIOD_NAMES, periodEndingAt, SPARERS } from '@countersign/core';
import type { Decider, Period, PeriodName, Sparer, Status } from '@countersign/core';
import type { Statistics } from '@countersign/search';
import { live, markup, type Content } from '../markup.ts';
import type { PageMaker, Visit } from '../page.ts';
import { card, emptyState, heading, tabs, type Tone } from '../parts/blocks.ts';
import { mistakesNotice, readFilters } from '../parts/filters.ts';
import { PERIOD_WORDS } from '../parts/periods.ts';
import { MEANINGS } from '../parts/status.ts';
import { counted } from '../parts/text.ts';
import { withQuery } from '../paths.ts';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;

const DECISION_TIMES: readonly [label: string, belowMs: number][] = [
  ['under 1 min', MINUTE_MS],
  ['1 to 5 min', 5 * MINUTE_MS],
  ['5 to 15 min', 15 * MINUTE_MS],
  ['15 to 60 min', HOUR_MS],
  ['1 h or more', Infinity],
];

const TONES: readonly Tone[] = ['good', 'bad', 'warning', 'plain', 'waiting'];

type Outcomes = Statistics['outcomes'];

const totalOf = (outcomes: Outcomes) => outcomes.reduce((sum, { count }) => sum + count, 0);
const percent = (part: number, whole: number) => `${((100 * part) / (whole || 1)).toFixed(2)}%`;

function duration(ms: number): string {
  if (ms < MINUTE_MS) return `${Math.round(ms / 1000)} s`;
  return ms < HOUR_MS ? `${Math.round(ms / MINUTE_MS)} min` : `${(ms / HOUR_MS).toFixed(1)} h`;
}

/** History takes the period from the same rule, so it lists exactly what was counted. */
const historyLink = (label: string, query: { period: PeriodName; status?: Status; decider?: Decider }) =>
  markup`<a href="${withQuery('/inbox/history', query)}">${label}</a>`;

/** A table first, so that the numbers can be read without the bars. */
function bars(items: readonly (readonly [label: Content, count: number, tone: Tone])[]): Content {
  const most = Math.max(...items.map(([, count]) => count));
  return markup`<table class="bars">${items.map(
    ([label, count, tone]) => markup`<tr><th scope="row">${label}</th><td>${count.toLocaleString('en')}</td>
      <td><svg aria-hidden="true"><rect class="${tone}" width="${percent(count, most)}" height="100%" rx="2"/></svg></td></tr>`,
  )}</table>`;
}

function columns(outcomes: Outcomes, { steps }: Period, period: PeriodName): Content {
  const { length, step } = PERIOD_WORDS[period];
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
    <p class="axis quiet"><span>${length} ago</span><span>now</span></p>`;
}

function byStatus(outcomes: Outcomes, period: PeriodName): Content {
  const countOf = (wanted: Status) => totalOf(outcomes.filter(({ status }) => status === wanted));
  const statuses = [...new Set(outcomes.map(({ status }) => status))].sort((a, b) => countOf(b) - countOf(a));
  const link = (status: Status) => historyLink(status, { period, status });
  return bars(statuses.map((status) => [link(status), countOf(status), MEANINGS[status][0]]));
}

function outcomesCard({ outcomes }: Statistics, steps: Period, period: PeriodName): Content {
  if (outcomes.length === 0)
    return card('Outcomes', markup`<p class="quiet">No write has been proposed in this period.</p>`);
  return card(
    'Outcomes',
    markup`<div class="side-by-side"><div>${columns(outcomes, steps, period)}</div><div>${byStatus(outcomes, period)}</div></div>`,
    markup`<span class="quiet">${historyLink(counted(totalOf(outcomes), 'proposal'), { period })}, not counting reads or the steps of plans</span>`,
  );
}

const figure = (value: string, meaning: string) =>
  markup`<p class="figure"><b>${value}</b> <span class="quiet">${meaning}</span></p>`;

function timeToDecision({ decisionTimesMs: timesMs }: Statistics): Content {
  const medianMs = medianOf(timesMs);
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

function shareWithoutPerson({ decidedByPolicy, decisionTimesMs }: Statistics, period: PeriodName): Content {
  const byPeople = decisionTimesMs.length;
  const total = decidedByPolicy + byPeople;
  if (total === 0) return markup`<p class="quiet">Nothing has been decided in this period.</p>`;
  return [
    figure(`${percentageOf(decidedByPolicy, total)}%`, `of ${counted(total, 'decision')}`),
    bars([
      [historyLink('by checks and policy', { period, decider: 'policy' }), decidedByPolicy, 'plain'],
      [historyLink('by people', { period, decider: 'person' }), byPeople, 'waiting'],
    ]),
  ];
}

const SPARER_WORDS: Readonly<Record<Sparer, string>> = {
  plans: 'by plans',
  standingApprovals: 'by standing approvals',
  limits: 'by limits that ask',
};

const HOW_SPARED_IS_COUNTED = markup`<p class="footnote">For each write that took effect with no vote of its own, this counts the fewest votes that it
  would have needed alone. A plan's own votes are taken off. A limit is compared with asking every time.</p>`;

function votesSparedCard({ votesSpared }: Statistics): Content {
  const total = SPARERS.reduce((sum, sparer) => sum + votesSpared[sparer], 0);
  return card(
    'Votes spared',
    total === 0
      ? markup`<p class="quiet">No plan, standing approval or limit that asks has spared a vote in this period.</p>`
      : [
          figure(total.toLocaleString('en'), `${total === 1 ? 'vote' : 'votes'} that nobody had to cast`),
          bars(SPARERS.map((sparer) => [SPARER_WORDS[sparer], votesSpared[sparer], 'good'])),
          HOW_SPARED_IS_COUNTED,
        ],
  );
}

async function charts({ context: { search, world } }: Visit, period: PeriodName): Promise<Content> {
  const steps = periodEndingAt(period, world.nowMs());
  const statistics = await search.statistics(steps);
  const { outcomes, decidedByPolicy, decisionTimesMs } = statistics;
  if (outcomes.length + decidedByPolicy + decisionTimesMs.length === 0)
    return emptyState(
      'No writes in this period',
      'The charts appear with the first proposal that is not a read.',
    );
  return [
    outcomesCard(statistics, steps, period),
    markup`<div class="side-by-side">${card('Time to decision', timeToDecision(statistics))}${card('Decided without a person', shareWithoutPerson(statistics, period))}</div>`,
    votesSparedCard(statistics),
  ];
}

export const overviewPage: PageMaker = async (visit) => {
  const filters = readFilters(visit, ['period']);
  const period = PERIOD_NAMES.find((name) => name === filters.typed.period) ?? 'day';
  const mistakes = mistakesNotice(visit, filters);
  const choices = tabs(
    'Period',
    PERIOD_NAMES.map((name) => [
      PERIOD_WORDS[name].length,
      withQuery(visit.path, { period: name }),
      name === period && !mistakes,
    ]),
  );
  return ok({
    title: 'Overview',
    content: [heading('Overview', choices), mistakes || live('overview', await charts(visit, period))],
  });
};
