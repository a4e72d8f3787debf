import { isWaiting, standingOfPlan, type PlanRun } from '@countersign/core';
import { markup, type Content } from '../markup.ts';
import { badge } from '../parts/blocks.ts';
import { effectBadge, MEANINGS, nameOfPlan } from '../parts/status.ts';
import { visible } from '../parts/text.ts';

export function planTitle(run: PlanRun): Content {
  const { plan } = run;
  const { status } = standingOfPlan(run);
  return markup`<header class="review-title"><h1>${nameOfPlan(plan)}</h1>
    <p>${badge(status, MEANINGS[status][0])} <span>${visible(plan.facts.agent)} proposes them together${status === 'pending' && ', and one approval covers them all'}.</span>
      ${isWaiting(status) && plan.details && effectBadge(plan.details.review)}</p></header>`;
}
