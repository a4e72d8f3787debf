import {
  describeDeciders,
  describeStepProgress,
  hadNoEffect,
  isWaiting,
  ON_FAILURE,
} from '@countersign/core';
import { plainWordsFor, plannedStepsOf, showPlanTo, STAFF, standingOfPlan } from '@countersign/core';
import type { PlanRun, Proposal, ShownPlan, Status } from '@countersign/core';
import { markup, type Content } from '../markup.ts';
import { badge, card, notice, untrusted, untrustedLabel } from '../parts/blocks.ts';
import { MEANINGS, statusBadge, titleOfStep } from '../parts/status.ts';
import { beginningOf, visible } from '../parts/text.ts';
import { facts } from '../parts/values.ts';
import { reviewPath } from '../paths.ts';
import { driftCard, reasonsGiven } from '../review/outcome.ts';
import { markingStandIns } from './stand-ins.ts';
import { anchorOfStep } from './steps.ts';

const MAX_TITLE_LENGTH = 120;

type ShownStep = ShownPlan['steps'][number];

const stepsOf = (run: PlanRun): readonly ShownStep[] => showPlanTo(() => STAFF, run)?.steps ?? [];

const linkTo = ({ id }: Proposal, words: string) => markup`<a href="${reviewPath(id)}">${words}</a>`;

function undoOf({ undo: shown }: ShownStep, undo: Proposal | undefined): Content {
  if (undo) return markup`<div>${linkTo(undo, 'Its undo')} ${statusBadge(undo)}</div>`;
  return shown && markup`<div class="quiet">It could not be undone.</div>`;
}

function stateOf({ plan }: PlanRun, shown: ShownStep, made: Proposal | undefined): Content {
  if (shown.undo?.outcome === 'done') return badge('undone');
  if (made) return statusBadge(made);
  if (shown.outcome === 'unknown') return badge('unknown', 'warning');
  if (shown.status === 'denied') return badge('denied', 'bad');
  return !isWaiting(plan.status) && badge(shown.final ? 'did not run' : 'not yet');
}

function row(run: PlanRun, shown: ShownStep): Content {
  const { index, action } = shown;
  const [planned, made] = [plannedStepsOf(run.plan)[index], run.steps[index]];
  const title = planned
    ? markup`<a href="#${anchorOfStep(run.plan, index)}">${markingStandIns(beginningOf(titleOfStep(planned), MAX_TITLE_LENGTH), planned.references)}</a>`
    : visible(action ?? 'A step');
  const why = made && plainWordsFor(made)?.sentence;
  const record = made && linkTo(made, made.status === 'pending' ? 'Review it' : 'Its record');
  return markup`<li><div><div class="what">${title}
    ${made && markup`<div class="quiet">${why} ${record}</div>`}${undoOf(shown, run.undos[index])}</div>${stateOf(run, shown, made)}</div></li>`;
}

/** The steps in a line each, with what has come of them. */
export function progressCard(run: PlanRun): Content {
  const onFailure = run.plan.details?.review.plan?.onFailure;
  return card(
    'Steps',
    markup`<ol class="progress">${stepsOf(run).map((step) => row(run, step))}</ol>
      ${onFailure && !standingOfPlan(run).final && markup`<p class="footnote">They run in order, and each is checked again first. ${ON_FAILURE[onFailure]}</p>`}`,
    untrustedLabel('summaries quote the agent and the target'),
  );
}

const OWN_MEANINGS: Partial<Record<Status, string>> = {
  approved: 'Approved. Its first step is next.',
  unknown: 'It goes no further while an outcome is unknown.',
};

/** What became of a plan, and why. */
export function planOutcome(run: PlanRun): Content {
  const { plan } = run;
  const { status } = standingOfPlan(run);
  if (status === 'pending') return undefined;
  const [tone, meaning] = MEANINGS[status];
  const { failedStep } = plan.explanation ?? {};
  const isUnderWay = !isWaiting(status) && !hadNoEffect(status);
  const words = (status === 'denied' || status === 'stale') && plainWordsFor(plan);
  const sentences = [
    isUnderWay && describeStepProgress(stepsOf(run)),
    words && failedStep !== undefined && `Step ${failedStep + 1} is the cause.`,
    words && words.sentence,
    plan.erased && 'Its private details were erased. What remains still verifies.',
  ];
  // A step that has a proposal tells its cause there, in full.
  const made = failedStep === undefined ? undefined : run.steps[failedStep];
  const account = reasonsGiven(made && plan.endedByName === undefined ? made : plan);
  const deciders = describeDeciders(plan).join(' ');
  return [
    notice(tone, OWN_MEANINGS[status] ?? meaning, [
      sentences.filter(Boolean).join(' '),
      deciders && markup`<div>${visible(deciders)}</div>`,
    ]),
    Object.values(account).some(Boolean) &&
      untrusted('Outcome', 'may quote the agent or the target', facts(account)),
    driftCard(made ?? plan),
  ];
}
